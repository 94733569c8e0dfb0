// Divides the atoms into constraint groups, and gives each atom a thread of an update. A group is a free
// atom, a centre with up to seven atoms constrained to it, or a rigid triangle. It may also carry a virtual
// site. All other constraints are coupled, and all other sites loose; their atoms count as free ones here.
// The atoms of a pair get threads in one span, so a free atom follows the group of its mate.
#pragma once

#include "coupling/partition.h"
#include "step/layout.h"
#include "step/site_table.h"

#include <stdbool.h>

typedef struct AtomPair {
    int atoms[2];
} AtomPair;

typedef struct Topology {
    int atom_count, constraint_count, site_count;
    const double *masses;
    const Constraint *constraints;
    const Site *sites;
    // For coupled constraints.
    int angle_count;
    const RestAngle *angles;
    int largest_block;
    // Of atoms that need each other's motion, such as a Drude particle and its parent.
    int pair_count;
    const AtomPair *pairs;
} Topology;

// What one thread of an update works on.
typedef struct Lane {
    int atom;  // NO_ATOM for none
    int shape; // see layout.h
} Lane;

typedef struct ConstraintGroups {
    double total_mass;
    bool has_large_stars, has_pairs;
    bool has_sites; // that they carry
    int lane_count; // of the next three; a multiple of UPDATE_BLOCK
    Lane *lanes;
    double *squares; // of the length of the constraint that the atom owns, or zero
    double *weights; // of the atom in its group's site
    Partition coupled;
    SiteTable loose_sites;
} ConstraintGroups;

// Gives STATUS_UNSUPPORTED, with the reason, for constraints that can't be solved well. `groups`
// starts zeroed, and is released whether or not this succeeds.
Status constraint_groups_find(const Topology *topology, ConstraintGroups *groups);
void constraint_groups_release(ConstraintGroups *groups);
