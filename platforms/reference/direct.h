// Direct space: the pairs inside the cutoff, and the exceptions.
#pragma once

#include "reference/cells.h"

typedef struct Direct {
    Cells cells;
    bool *excluded; // from the atom in hand; all false between atoms
} Direct;

Status direct_create(Owner *owner, int particle_count, Direct *direct);
void direct_add(Direct *direct, Sum *sum);
