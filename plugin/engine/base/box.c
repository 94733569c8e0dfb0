#include "base/box.h"

#include <math.h>

bool boxes_are_equal(const Box *a, const Box *b) {
    for (int i = 0; i < 9; i++)
        if (a->vectors[i / 3][i % 3] != b->vectors[i / 3][i % 3])
            return false;
    return true;
}

double box_volume(const Box *box) {
    return box->vectors[0][0] * box->vectors[1][1] * box->vectors[2][2];
}

Box box_reciprocal(const Box *box) {
    const double *a = box->vectors[0], *b = box->vectors[1], *c = box->vectors[2];
    return (Box){{{1 / a[0], -b[0] / (a[0] * b[1]), (b[0] * c[1] - b[1] * c[0]) / box_volume(box)},
                  {0, 1 / b[1], -c[1] / (b[1] * c[2])},
                  {0, 0, 1 / c[2]}}};
}

double box_edge_length(const Box *box, int axis) {
    const double *v = box->vectors[axis];
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

Status box_check(const Box *box, double cutoff) {
    for (int axis = 0; axis < 3; axis++) {
        if (!isfinite(box_edge_length(box, axis)))
            return status_fail(STATUS_INVALID, "periodic box vector %d is NaN or infinite", axis);
        for (int later = axis + 1; later < 3; later++)
            if (box->vectors[axis][later] != 0)
                return status_fail(STATUS_INVALID, "periodic box vector %d is not in reduced form", axis);
    }
    for (int axis = 0; axis < 3; axis++)
        if (box->vectors[axis][axis] < 1.999999 * cutoff)
            return status_fail(
                STATUS_INVALID,
                "The periodic box size has decreased to less than twice the nonbonded cutoff.");
    return STATUS_OK;
}
