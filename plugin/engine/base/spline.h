// Cubic splines through values on an even grid of one or more axes, natural or periodic along each.
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct SplineGrid {
    int axes, points[3]; // at least two on an axis, or three if it is periodic
    bool is_periodic;    // the last point of an axis then repeats its first
} SplineGrid;

// Four for each axis of each cell.
size_t spline_coefficient_count(const SplineGrid *grid);

// Gives each cell its polynomial in the fractions of its edges. The first axis varies fastest among the
// values, among the cells, and among the powers in a cell.
Status spline_fit(const SplineGrid *grid, const double *values, double *coefficients);
