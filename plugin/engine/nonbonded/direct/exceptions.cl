// Exceptions work on OpenMM's positions: they use raw differences unless they are periodic.
#include "atoms/device_box.cl"

FUNCTION real3 exception_vector(GLOBAL const DeviceBox *RESTRICT box, SplitPosition first,
                                SplitPosition second) {
#if PERIODIC_EXCEPTIONS
    const mixed3 from = joined(first), to = joined(second);
    mixed3 difference = {to.x - from.x, to.y - from.y, to.z - from.z};
    GLOBAL const MixedBox *exact = &box->exact;
    const mixed c = rint(difference.z * exact->reciprocal[2][2]);
    difference.z -= c * exact->vectors[2][2];
    difference.y -= c * exact->vectors[2][1];
    const mixed b = rint(difference.y * exact->reciprocal[1][1]);
    difference.y -= b * exact->vectors[1][1];
    difference.x -= c * exact->vectors[2][0] + b * exact->vectors[1][0];
    difference.x -= rint(difference.x * exact->reciprocal[0][0]) * exact->vectors[0][0];
    return narrow(difference);
#else
    return plus(minus(second.rough, first.rough), minus(second.correction, first.correction));
#endif
}
