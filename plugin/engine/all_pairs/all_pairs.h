// A NonbondedForce and an implicit solvent, as a module that meets all pairs of atoms. It needs no list and
// no sort, so it suits a System that has no cutoff, or whose cutoff holds many of its pairs.
#pragma once

#include "all_pairs/solvent.h"
#include "model/model.h"
#include "runtime/runtime.h"

enum { ALL_PAIRS_DIRECT = 1, ALL_PAIRS_SOLVENT = 2 };

// Either force may be NULL. The module keeps neither.
typedef struct AllPairsSetup {
    const Model *model; // without a mesh, a switch, offsets, periodic exceptions or additions
    const Solvent *solvent;
    double cutoff; // of both; zero for none
    bool is_periodic;
} AllPairsSetup;

typedef struct AllPairs AllPairs;

Status all_pairs_create(Runtime *runtime, const AllPairsSetup *setup, AllPairs **pairs);
void all_pairs_destroy(AllPairs *pairs);

// Each waits for the device. They take the values of the atoms, the exceptions and the necks.
Status all_pairs_update_model(AllPairs *pairs, const Model *model);
Status all_pairs_update_solvent(AllPairs *pairs, const Solvent *solvent);

// Adds a mask of terms to the open evaluation.
Status all_pairs_select(AllPairs *pairs, unsigned terms);
