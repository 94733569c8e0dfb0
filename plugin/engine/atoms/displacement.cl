// What the import finds out about an atom that has moved. An update that is followed by an evaluation does
// the same.
#include "atoms/device_box.cl"
#include "atoms/evaluation_end.cl"

// How far an atom is from where the list's box would have carried it. Each rounding is spelled out, so that
// all kernels get the same bits.
FUNCTION float displacement_from(GLOBAL const DeviceBox *box, real3 position, real3 anchor) {
    const real3 a = box_vector(box, 0), b = box_vector(box, 1), c = box_vector(box, 2);
    const real x = fma(-anchor.z, c.x, fma(-anchor.y, b.x, fma(-anchor.x, a.x, position.x))),
               y = fma(-anchor.z, c.y, fma(-anchor.y, b.y, position.y)), z = fma(-anchor.z, c.z, position.z);
    return (float)sqrt(fma(x, x, fma(y, y, z * z)));
}

FUNCTION void report_unless_finite(GLOBAL uint *state, SplitPosition position) {
    const real3 size = absolute(plus(position.rough, position.correction));
    if (!(size.x < MAX_COORDINATE && size.y < MAX_COORDINATE && size.z < MAX_COORDINATE))
        ATOMIC_OR(&state[STATE_NOT_FINITE], (uint)FOUND_NOW);
}

// Takes the bits of the largest displacement of some atoms. The list holds every pair while
//     cutoff + 2 max(displacement) + margin < list radius * shrinkage
FUNCTION void report_displacement(GLOBAL uint *state, GLOBAL const DeviceBox *box, float cutoff,
                                  float list_radius, uint largest) {
    ATOMIC_MAX(&state[STATE_MAX_DISPLACEMENT], largest);
    const real reach = fma((real)2, (real)BITS_FLOAT(largest), (real)cutoff) + box->margin;
    if (!(reach < list_radius * box->shrinkage))
        request_rebuild(state);
}
