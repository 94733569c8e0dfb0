// A particle's payload: its charge as the weight, two Lennard-Jones numbers, and its dispersion source.
#include "kernel/prelude.cl"

// The two numbers by mixing rule: sigma / 2 and 2 sqrt(epsilon); sqrt(sigma) and 2 sqrt(epsilon); its type
// and sqrt(C6).
FUNCTION real root_c6(real2 lj) {
    const real sigma = MIXING == GEOMETRIC_MIXING ? lj.x * lj.x : 2 * lj.x;
    return MIXING == TABLE_MIXING ? lj.y : sigma * sigma * sigma * lj.y;
}
