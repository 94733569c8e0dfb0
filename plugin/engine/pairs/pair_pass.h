// A module that keeps a pair list for one cutoff and one set of exclusions, and runs evaluators over it.
#pragma once

#include "pairs/evaluator.h"
#include "pairs/exclusions.h"
#include "pairs/pair_list_storage.h"
#include "pairs/sizes.h"
#include "runtime/module.h"

// A task has a bit for each kind of evaluator, and this one for an analysis.
enum { PASS_ANALYSIS = 1 << EVALUATOR_KINDS, PASS_TASKS = 2 * PASS_ANALYSIS };
// A further bit, which changes no kernel.
enum { PASS_STAND_IN = PASS_TASKS };

typedef struct PairKernels {
    DeviceProgram *program;
    DeviceKernel *search, *both, *forces, *energy;
    PairSizes sizes;
} PairKernels;

// Other atoms for the built-in evaluator, at the same places. Their forces go to other sums, and their energy
// stays in the pass.
typedef struct StandIn {
    const void *owner;
    Status (*add_stages)(const void *owner, Chain *chain); // that make them
    const DeviceBuffer *sorted, *carried, *sums;
} StandIn;

typedef struct PairPass {
    Module module;
    const Exclusions *exclusions;
    PairListStorage list;
    StandIn stand_in; // counts only with PASS_STAND_IN
    Evaluator *evaluators[EVALUATOR_KINDS];
    PairKernels kernels[PASS_TASKS]; // compiled at first use
    DeviceBuffer energies, derivatives;
    DeviceBuffer tallies; // of an analysis: partial sums of TALLY_PARTS each

    size_t wanted_words; // if the list is to change its size
    size_t fitted_words; // its size after the grid was fitted, once known
    long long grid_version;
    Owner owner;
} PairPass;

// `pass` starts zeroed, and is released whether or not this succeeds. The exclusions must outlive it.
Status pair_pass_initialize(PairPass *pass, Runtime *runtime, double cutoff, const Exclusions *exclusions);
void pair_pass_release(PairPass *pass);

// The place for its kind must be free. A pass needs an evaluator by the next evaluation.
void pair_pass_add(PairPass *pass, Evaluator *evaluator);
void pair_pass_remove(Evaluator *evaluator);
// Call when an evaluator would write other code.
void pair_pass_forget_kernels(PairPass *pass);

// Makes it part of the open evaluation.
void pair_pass_select(const Evaluator *evaluator, bool is_analysis);

// The same with a stand-in, which must not change while there are plans.
void pair_pass_select_stand_in(const Evaluator *evaluator, StandIn stand_in);
// Of the open evaluation; NULL if it has none.
const StandIn *pair_pass_stand_in(const PairPass *pass);

// CUTOFF and what follows from it, for any kernel that looks for neighbours.
void define_cutoff(ProgramText *text, double cutoff);

// Adds the list's figures to a report that the runtime has just filled.
void pair_pass_report(const PairPass *pass, EngineReport *report);
