// Periodic boxes in OpenMM's reduced form.
#pragma once

#include "base/status.h"

#include <stdbool.h>

#define PI 3.14159265358979323846
#define MAX_COORDINATE 1e9 // nm; anything larger counts as infinite

// vectors[0] lies along x, and vectors[1] in the xy plane.
typedef struct Box {
    double vectors[3][3];
} Box;

#define UNIT_BOX ((Box){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

bool boxes_are_equal(const Box *a, const Box *b);

double box_volume(const Box *box);

// The fractional coordinate of a position along vector i is its dot product with the result's vectors[i].
Box box_reciprocal(const Box *box);

double box_edge_length(const Box *box, int axis);

// Fails unless the box is finite, and twice the cutoff fits (to OpenMM's own margin, in OpenMM's words).
Status box_check(const Box *box, double cutoff);
