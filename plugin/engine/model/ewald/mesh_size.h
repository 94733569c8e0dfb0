// From the points that a mesh needs to sizes that can be transformed.
#pragma once

#include "base/status.h"

// A GPU transforms an axis fastest in two passes, each of at most this many points.
enum { LARGEST_PASS = 25 };

// Rounds each up to a number with no prime factor above `largest_factor`, or to any whole number if that is
// zero. Fails beyond MODEL_MAX_MESH_EDGE.
Status mesh_size_round(const double points[3], int largest_factor, int size[3]);

// Goes on from such sizes to the next that also split into two passes, where there are any.
void mesh_size_fit_passes(int largest_factor, int size[3]);

// Fails beyond MODEL_MAX_MESH_POINTS.
Status mesh_size_check(const int size[3]);
