#include "model/ewald/mesh_size.h"

#include "model/definition/spec.h"

static bool is_smooth(int number, int largest_factor) {
    for (int factor = 2; factor <= largest_factor && number > 1; factor++)
        while (number % factor == 0)
            number /= factor;
    return number == 1;
}

Status mesh_size_round(const double points[3], int largest_factor, int size[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (!(points[axis] <= MODEL_MAX_MESH_EDGE))
            return status_fail(STATUS_LIMIT,
                               "the mesh needs %.3g points along box vector %d; the limit is %d",
                               points[axis], axis, MODEL_MAX_MESH_EDGE);
        size[axis] = (int)ceil(points[axis]);
        while (largest_factor > 1 && !is_smooth(size[axis], largest_factor))
            size[axis]++;
    }
    return STATUS_OK;
}

static bool has_two_passes(int size) {
    for (int first = 1; first <= LARGEST_PASS; first++)
        if (size % first == 0 && size / first <= LARGEST_PASS)
            return true;
    return false;
}

void mesh_size_fit_passes(int largest_factor, int size[3]) {
    for (int axis = 0; axis < 3; axis++)
        while (size[axis] < LARGEST_PASS * LARGEST_PASS &&
               !(is_smooth(size[axis], largest_factor) && has_two_passes(size[axis])))
            size[axis]++;
}

Status mesh_size_check(const int size[3]) {
    if ((double)size[0] * size[1] * size[2] > MODEL_MAX_MESH_POINTS)
        return status_fail(STATUS_LIMIT, "the mesh of %d x %d x %d points is over the limit of %d points",
                           size[0], size[1], size[2], MODEL_MAX_MESH_POINTS);
    return STATUS_OK;
}
