// Chooses the sort's grid from a look at the positions. A poor grid costs time, and never a pair.
#pragma once

#include "atoms/layout.h"
#include "base/box.h"

typedef struct GridFit {
    Grid grid;
    double density; // atoms a cubic nanometre, around the average atom
    double volume;  // of the box; infinite without one
} GridFit;

int grid_max_columns(int atom_count);
int grid_max_cells(int atom_count);

// Four floats an atom. `box` is NULL without periodic boundaries.
Status grid_fit_atoms(const float *positions, int atom_count, const Box *box, GridFit *fit);
