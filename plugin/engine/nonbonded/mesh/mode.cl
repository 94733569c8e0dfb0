// Applies the influence function to one mode of a spectrum.
#include "kernel/prelude.cl"
#include "nonbonded/mesh/layout.h"

// Returns the potential G Q. Adds the energy G |Q|^2 / 2, twice if the mode's conjugate is not stored. The
// mode has the frequency `a` in the first pass along z, which has `first` points.
FUNCTION real2 solve_mode(real2 mode, real influence, int a, int first, real *energy) {
    *energy += influence * (mode.x * mode.x + mode.y * mode.y) * (a == 0 || 2 * a == first ? REAL(0.5) : 1);
    return MAKE(real2, mode.x * influence, mode.y * influence);
}
