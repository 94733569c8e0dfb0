// The error model: a prolate split, a window and a mesh that are at least as accurate as stock's.
#pragma once

#include "model/definition/spec.h"
#include "model/ewald/mesh_plan.h"

// Whether the error model was validated for this force, so that MESH_AUTO may rely on it.
bool prolate_is_validated(const ModelSpec *spec);

// `spacing` is the longest step between mesh points, along a box vector, that keeps the accuracy.
Status prolate_choose(const ModelSpec *spec, MeshPlan *plan, double *spacing);

// Gives the mesh a new one's size if its steps in this box are longer than `spacing`, or if it is larger than
// a new one in a slightly larger box. A failure leaves the plan as it was.
Status prolate_follow_box(const Box *box, double spacing, MeshPlan *plan, bool *changed);
