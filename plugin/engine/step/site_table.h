// Virtual sites of any kind, in the order in which they can be placed.
#pragma once

#include "base/owner.h"
#include "step/site_layout.h"

#include <stdbool.h>

typedef struct SiteParent {
    int atom;
    double weights[3]; // in o, x and y; see SiteKind
} SiteParent;

typedef struct Site {
    SiteKind kind;
    int atom, parent_count;
    const SiteParent *parents;
    double rotation[3][3], offset[3]; // R and t
} Site;

typedef struct SiteTable {
    int count, parent_count;
    bool needs_box;
    SiteRow *rows;
    double (*numbers)[3][4]; // the rows of R, each with a component of t
    int (*parents)[2];       // the atom, and its row if it has one or else -1
    double (*weights)[4];
    Owner owner;
} SiteTable;

// `table` starts zeroed, and its owner is released whether or not this succeeds.
Status site_table_fill(SiteTable *table, const Site *sites, int count, int atom_count);
