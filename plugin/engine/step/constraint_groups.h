// Divides the atoms into constraint groups, each of which one thread can move by itself: a free atom, a
// centre with up to seven atoms constrained to it, or a rigid triangle. A constraint group may also carry a
// virtual site.
#pragma once

#include "base/status.h"
#include "step/layout.h"

#include <stdbool.h>

typedef struct Constraint {
    int atoms[2];
    double length;
} Constraint;

// A weighted sum of positions.
typedef struct AverageSite {
    int atom, parent_count, parents[3];
    double weights[3];
} AverageSite;

typedef struct Topology {
    int atom_count, constraint_count, site_count;
    const double *masses;
    const Constraint *constraints;
    const AverageSite *sites;
    bool has_other_sites;
} Topology;

typedef struct ConstraintGroups {
    int atom_count;
    double total_mass;
    int count;      // a multiple of UPDATE_BLOCK, with empty ones at the end
    int most_atoms; // in one of them, but at least ROW_ATOMS
    int row_count;  // of the next two. If any constraint group needs a second row, those follow all the first
                    // ones.
    int (*atoms)[ROW_ATOMS]; // NO_ATOM for none; see also TRIANGLE
    double (*squares)[4];    // of the lengths, in the order of constraints.cl; in a second row, by atom
    // Either the constraint groups carry all sites, or they carry none, and OpenMM must place them.
    bool has_sites, leaves_sites;
    int *sites;
    double (*weights)[ROW_ATOMS];
} ConstraintGroups;

// Gives STATUS_UNSUPPORTED, with the reason, for constraints that form no such constraint groups. `constraint
// groups` starts zeroed, and is released whether or not this succeeds.
Status constraint_groups_find(const Topology *topology, ConstraintGroups *groups);
void constraint_groups_release(ConstraintGroups *groups);
