// Divides the atoms into constraint groups, and gives each atom a thread of an update. A group is a free
// atom, a centre with up to seven atoms constrained to it, or a rigid triangle. It may also carry a virtual
// site.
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

// What one thread of an update works on.
typedef struct Lane {
    int atom;  // NO_ATOM for none
    int shape; // see layout.h
} Lane;

typedef struct ConstraintGroups {
    double total_mass;
    bool has_large_stars;
    // Either the constraint groups carry all sites, or they carry none, and OpenMM must place them.
    bool has_sites, leaves_sites;
    int lane_count; // of the next three; a multiple of UPDATE_BLOCK
    Lane *lanes;
    double *squares; // of the length of the constraint that the atom owns, or zero
    double *weights; // of the atom in its group's site
} ConstraintGroups;

// Gives STATUS_UNSUPPORTED, with the reason, for constraints that form no such constraint groups. `groups`
// starts zeroed, and is released whether or not this succeeds.
Status constraint_groups_find(const Topology *topology, ConstraintGroups *groups);
void constraint_groups_release(ConstraintGroups *groups);
