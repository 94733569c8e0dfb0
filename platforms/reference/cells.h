// A cell list that stores only the cells that hold atoms, so its memory does not depend on the volume.
#pragma once

#include "reference/sum.h"

#include <stdint.h>

enum {
    CELL_REACH = 2,
    CELL_MAX_NEIGHBOURS = (2 * CELL_REACH + 1) * (2 * CELL_REACH + 1) * (2 * CELL_REACH + 1)
};

typedef struct CellAtom {
    int64_t cell;
    int index;
    double position[3];
} CellAtom;

typedef struct Cells {
    CellAtom *atoms; // sorted by cell
    int count;
    int shape[3];
} Cells;

Status cells_create(Owner *owner, int count, Cells *cells);
void cells_fill(Cells *cells, const Sum *sum);

// The cell that starts at atoms[first], followed by the later cells that may hold atoms within the cutoff of
// it, as ranges of `atoms`. No cell appears twice, however small the box. Returns their number.
int cells_neighbourhood(const Cells *cells, int first, Range ranges[CELL_MAX_NEIGHBOURS]);
