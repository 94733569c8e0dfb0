#include "model/ewald/stock_choice.h"

#include "model/ewald/mesh_size.h"

enum { STOCK_MIN_SIZE = 6, FIRST_EWALD_LIMIT = 10 };

double stock_alpha(double cutoff, double tolerance) {
    return (1 / cutoff) * sqrt(-log(2 * tolerance));
}

double stock_spacing(double alpha, double tolerance) {
    return 1.5 * pow(tolerance, 0.2) / alpha;
}

Status stock_mesh(const ModelSpec *spec, SplitKind kind, MeshPlan *plan) {
    const MeshRequest *request =
        kind == SPLIT_DISPERSION ? &spec->dispersion_request : &spec->coulomb_request;
    const bool given = request->alpha != 0;
    const double alpha = given ? request->alpha : stock_alpha(spec->cutoff, spec->tolerance);
    const double spacing = (kind == SPLIT_DISPERSION ? 2 : 1) * stock_spacing(alpha, spec->tolerance);
    double points[3];
    for (int axis = 0; axis < 3; axis++) {
        const double edge = spec->default_box.vectors[axis][axis];
        points[axis] = given ? request->size[axis] : fmax(edge / spacing, STOCK_MIN_SIZE);
    }
    *plan = (MeshPlan){.split = {.kind = kind, .cutoff = spec->cutoff, .alpha = alpha}, .order = STOCK_ORDER};
    return mesh_size_round(points, spec->largest_fft_factor, plan->size);
}

// OpenMM's estimate of the error of stopping at this frequency, where `width` is alpha times the box edge.
static double ewald_error(int limit, double width) {
    const double x = limit * PI / width;
    return 0.05 * sqrt(width) * limit * exp(-x * x);
}

// The estimate is not monotonic, so the search has to start where stock's does.
static int ewald_limit(double width, double tolerance) {
    int limit = FIRST_EWALD_LIMIT;
    while (limit <= MODEL_MAX_MESH_EDGE && ewald_error(limit, width) > tolerance)
        limit++;
    while (limit > 1 && ewald_error(limit - 1, width) < tolerance)
        limit--;
    return limit | 1;
}

Status stock_ewald_limits(const ModelSpec *spec, int limits[3]) {
    const double alpha = stock_alpha(spec->cutoff, spec->tolerance);
    double count = 1;
    for (int axis = 0; axis < 3; axis++) {
        limits[axis] = ewald_limit(alpha * spec->default_box.vectors[axis][axis], spec->tolerance);
        count *= 2.0 * limits[axis] - 1;
        if (limits[axis] > MODEL_MAX_MESH_EDGE || count > MODEL_MAX_MESH_POINTS)
            return status_fail(STATUS_LIMIT,
                               "the Ewald sum is over the limit of %d wave vectors, or of %d along an axis",
                               MODEL_MAX_MESH_POINTS, MODEL_MAX_MESH_EDGE);
    }
    return STATUS_OK;
}
