// The Ewald parameters that stock OpenMM takes for a force.
#pragma once

#include "model/definition/spec.h"
#include "model/ewald/mesh_plan.h"

enum { STOCK_ORDER = 5 };

double stock_alpha(double cutoff, double tolerance);

// Of the Coulomb mesh, before its size is rounded up. The dispersion mesh has twice this.
double stock_spacing(double alpha, double tolerance);

// For the Coulomb sum (SPLIT_GAUSSIAN) or the dispersion sum. The number of points is not checked.
Status stock_mesh(const ModelSpec *spec, SplitKind kind, MeshPlan *plan);

Status stock_ewald_limits(const ModelSpec *spec, int limits[3]);
