// The force error of a mesh sum, for uncorrelated charges in a large box. Lengths are in cutoffs.
#pragma once

#include "model/ewald/split.h"

// Among charges whose squares sum to Z in a unit volume, the mean square error of the force on a charge q is
// k_e^2 q^2 (Z pair^2 + q^2 self^2).
typedef struct MeshError {
    double pair; // from the other charges: aliasing, and the waves that the mesh can't hold
    double self; // from its own charge, because its energy on the mesh depends on its place in a cell
} MeshError;

// For a split of 1/r with a cutoff of one, on a cubic mesh.
MeshError mesh_error(const Split *split, int order, double spacing);
