// Applies the influence function to one mode of a spectrum.
#include "kernel/prelude.cl"
#include "nonbonded/mesh/layout.h"

// Returns the potential G Q. Adds the energy G |Q|^2 / 2, twice if the mode's conjugate is not stored.
FUNCTION real2 solve_mode(real2 mode, real influence, int z, MeshSize size, real *energy) {
    *energy += influence * (mode.x * mode.x + mode.y * mode.y) * (z == 0 || 2 * z == size.z ? REAL(0.5) : 1);
    return MAKE(real2, mode.x * influence, mode.y * influence);
}
