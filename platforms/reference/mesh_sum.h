// The smooth part of a split, summed on a mesh.
#pragma once

#include "reference/fft.h"
#include "reference/sum.h"

// Start from zero.
typedef struct MeshSum {
    Fft fft;
    AxisFactor *factors[3];
    Complex *grid;
    double *influence;
    Box box; // the one that `influence` is for
    Owner owner;
} MeshSum;

// Follows a change of the plan's size or of the box.
Status mesh_sum_prepare(MeshSum *mesh, const MeshPlan *plan, const Box *box);
void mesh_sum_free(MeshSum *mesh);
void mesh_sum_add(MeshSum *mesh, const MeshPlan *plan, Sum *sum);
