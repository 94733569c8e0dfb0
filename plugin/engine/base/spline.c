#include "base/spline.h"

#include "base/memory.h"

#include <stdlib.h>

// A spline of several axes is the spline along one axis of the coefficients for the axes before it. So each
// axis fits many lines, which lie side by side.
typedef struct Lines {
    size_t cells, width; // along the axis; and the number of lines
    size_t powers;       // neighbouring lines that belong to one cell of the earlier axes
    double *pivots;      // their inverses, for each point
    double *response;    // of the curvatures to one of 1 at both ends; NULL for a natural spline
} Lines;

// With c a sixth of the curvature,   c[i - 1] + 4 c[i] + c[i + 1] = y[i - 1] - 2 y[i] + y[i + 1].
// This turns the right sides of the inner points into their c, for the c at the ends that it finds.
static void solve(const Lines *lines, size_t width, double *c) {
    for (size_t i = 1; i < lines->cells; i++)
        for (size_t j = 0; j < width; j++)
            c[i * width + j] = (c[i * width + j] - c[(i - 1) * width + j]) * lines->pivots[i];
    for (size_t i = lines->cells - 1; i > 0; i--)
        for (size_t j = 0; j < width; j++)
            c[i * width + j] -= lines->pivots[i] * c[(i + 1) * width + j];
}

// Gives both ends the curvature that meets the equation there too.
static void close_ring(const Lines *lines, const double *y, double *c) {
    const size_t width = lines->width, last = lines->cells - 1;
    const double scale = 1 / (4 + lines->response[1] + lines->response[last]);
    for (size_t j = 0; j < width; j++)
        c[j] = scale * (y[last * width + j] - y[(last + 1) * width + j] + y[width + j] - y[j] - c[width + j] -
                        c[last * width + j]);
    for (size_t i = 1; i <= lines->cells; i++)
        for (size_t j = 0; j < width; j++)
            c[i * width + j] += lines->response[i] * c[j];
}

static void fit_lines(const Lines *lines, const double *y, double *c, double *fitted) {
    const size_t width = lines->width, end = lines->cells * width, powers = lines->powers;
    for (size_t j = 0; j < width; j++)
        c[j] = c[end + j] = 0;
    for (size_t at = width; at < end; at++)
        c[at] = (y[at + width] - y[at]) - (y[at] - y[at - width]);
    solve(lines, width, c);
    if (lines->response)
        close_ring(lines, y, c);
    for (size_t first = 0; first < end; first += powers)
        for (size_t at = first; at < first + powers; at++) {
            double *cubic = fitted + 3 * first + at;
            cubic[0] = y[at];
            cubic[powers] = y[at + width] - y[at] - 2 * c[at] - c[at + width];
            cubic[2 * powers] = 3 * c[at];
            cubic[3 * powers] = c[at + width] - c[at];
        }
}

static Status fit_axis(Lines lines, bool is_periodic, size_t layers, const double *values, double *fitted) {
    const size_t points = lines.cells + 1;
    TRY(ALLOCATE(lines.pivots, points * (2 + lines.width)));
    for (size_t i = 1; i < lines.cells; i++)
        lines.pivots[i] = 1 / (4 - lines.pivots[i - 1]);
    if (is_periodic) {
        lines.response = lines.pivots + points;
        lines.response[0] = lines.response[lines.cells] = 1;
        solve(&lines, 1, lines.response);
    }
    for (size_t layer = 0; layer < layers; layer++)
        fit_lines(&lines, values + layer * points * lines.width, lines.pivots + 2 * points,
                  fitted + layer * 4 * lines.cells * lines.width);
    free(lines.pivots);
    return STATUS_OK;
}

size_t spline_coefficient_count(const SplineGrid *grid) {
    size_t count = 1;
    for (int axis = 0; axis < grid->axes; axis++)
        count *= 4 * (size_t)(grid->points[axis] - 1);
    return count;
}

Status spline_fit(const SplineGrid *grid, const double *values, double *coefficients) {
    Lines lines = {.width = 1, .powers = 1};
    double *owned = NULL; // the result of the axis before
    Status status = STATUS_OK;
    for (int axis = 0; axis < grid->axes && status == STATUS_OK; axis++) {
        size_t layers = 1;
        for (int later = axis + 1; later < grid->axes; later++)
            layers *= (size_t)grid->points[later];
        lines.cells = (size_t)grid->points[axis] - 1;
        double *fresh = NULL;
        if (axis + 1 < grid->axes)
            status = ALLOCATE(fresh, layers * 4 * lines.cells * lines.width);
        if (status == STATUS_OK)
            status = fit_axis(lines, grid->is_periodic, layers, owned ? owned : values,
                              fresh ? fresh : coefficients);
        free(owned);
        owned = fresh;
        lines.width *= 4 * lines.cells;
        lines.powers *= 4;
    }
    free(owned);
    return status;
}
