// The inside of bonded.h, for the listed pairs that take its terms along.
#pragma once

#include "bonded/bonded.h"
#include "bonded/quads.h"

struct Bonded {
    // The task of each is a mask of force groups. The second has no stages: it only keeps the terms that
    // listed pairs have taken over in the key of a plan.
    Module alone, lent;
    Owner owner;
    BondedAtoms *interactions;
    size_t interaction_count;
    // Terms with the same values read the first of them, which stays in the cache. Until an update, this has
    // each interaction's own first term; it is NULL after that.
    int *own_terms;
    DeviceBuffer terms, box_rows;
    int atom_end; // past the last atom that has a term

    Quads quads, quads_with_pairs;
    const void *borrower; // whose pairs the latter has
    DeviceProgram *program;
    DeviceKernel *kernel;
};

// NULL if the runtime has none.
Bonded *bonded_of(const Runtime *runtime);

static inline Interactions bonded_interactions(const Bonded *bonded) {
    return (Interactions){bonded->interactions, bonded->interaction_count};
}
