// The force error of a mesh sum in a large box. Lengths are in cutoffs.
#pragma once

#include "model/ewald/mesh_plan.h"

// Among uncorrelated charges whose squares sum to Z in a unit volume, the mean square error of the force on a
// charge q is k_e^2 q^2 (Z pair^2 + q^2 self^2).
typedef struct MeshError {
    double pair; // from the other charges: aliasing, and the waves that the mesh can't hold
    double self; // from its own charge, because its energy on the mesh depends on its place in a cell
    // Ordered charges lie in a few waves. This is the largest error of the field that aliasing gives a wave
    // of unit charge density along an axis.
    double wave;
} MeshError;

// For a split of 1/r with a cutoff of one, on a cubic mesh. The plan's size is not used.
MeshError mesh_error(const MeshPlan *plan, double spacing);
