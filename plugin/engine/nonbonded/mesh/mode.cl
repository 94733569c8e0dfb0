// Applies the influence function to one mode of a spectrum.
#include "kernel/prelude.cl"
#include "nonbonded/mesh/layout.h"

// Adds the mode's energy, with that of its unstored conjugate, and returns its potential.
FUNCTION real2 solve_mode(real2 mode, real influence, int z, MeshSize size, real *energy) {
    *energy += influence * (mode.x * mode.x + mode.y * mode.y) * (z == 0 || 2 * z == size.z ? REAL(0.5) : 1);
    return MAKE(real2, mode.x * influence, mode.y * influence);
}
