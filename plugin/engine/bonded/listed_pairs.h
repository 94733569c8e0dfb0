// Fixed pairs of atoms whose formula another room supplies, as a module that runs the bonded kernel. It takes
// the runtime's bonded terms along, if the evaluation has any. All then add to the sorted sums.
//
// The source's kernel code includes pairs/term.cl, and defines:
//
//     PAIR_SOURCE_ARGUMENTS    its list of arguments, and
//     PairSource               a struct of them
//     ListedAtom listed_atom(PairSource, positions, int atom)
//     real4 listed_term(PairSource, int term)
//     real3 compute_listed_pair(PairSource, ListedAtom, ListedAtom, real4 term, Tally *)
//
// The last gives the force on the second atom. The atoms may come in either order, and the term is zero for a
// pair that has none.
#pragma once

#include "bonded/quads.h"

typedef struct ListedPairs ListedPairs;

typedef struct PairSourceMethods {
    // Adds its macros and code.
    void (*write)(const ListedPairs *pairs, bool is_analysis, ProgramText *text);
    // Calls quads_launch with its arguments in the job.
    Status (*launch)(const ListedPairs *pairs, const Quads *quads, QuadJob job, Chain *chain);
    int analysis_columns; // of a thread's sums
} PairSourceMethods;

typedef struct ListedKernel {
    DeviceProgram *program;
    DeviceKernel *kernel;
    DeviceBuffer energies; // partial sums
} ListedKernel;

// The first member of its source's struct.
struct ListedPairs {
    Module module;
    const PairSourceMethods *source;
    Interactions pairs;
    Owner owner;
    Quads quads; // of the pairs alone
    ListedKernel usual, analysis;
};

// `listed` starts zeroed, and is released whether or not this succeeds. The pairs must outlive it. They pack
// best in the order of their atoms.
Status listed_pairs_initialize(ListedPairs *listed, Runtime *runtime, const PairSourceMethods *source,
                               Interactions pairs);
void listed_pairs_release(ListedPairs *listed);

// For the open evaluation. It does nothing for one that is still zeroed.
void listed_pairs_select(ListedPairs *listed, bool is_analysis);

bool listed_pairs_exist(const Runtime *runtime);
