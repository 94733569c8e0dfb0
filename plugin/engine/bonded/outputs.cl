#include "kernel/sums.cl"

// OpenMM's forces have a plane for each axis.
FUNCTION void add_to_openmm(GLOBAL int64 *forces, int plane, int atom, int axis, real value) {
    ATOMIC_ADD_64(forces + atom + axis * plane, (int64)(value * FIXED_POINT_SCALE));
}
