// Direct space: the pair list, the pairs and the exceptions.
#pragma once

#include "atoms/roster.h"
#include "pairs/list_room.h"
#include "pairs/potential.h"

// For evaluations, or for analyses.
typedef struct PairKernels {
    DeviceProgram *program;
    DeviceKernel *search, *both, *forces, *energy;
    DeviceBuffer energies;
} PairKernels;

typedef struct Pairs {
    const Atoms *atoms;
    const Roster *roster;
    const Model *model;
    const ListRoom *room;
    Potential potential;
    PairKernels evaluation, analysis;
    DeviceBuffer exclusion_starts, exclusions, exception_atoms, exceptions;
} Pairs;

// `pairs` starts zeroed, and is released whether or not this succeeds. The exceptions are yet to be placed
// and written.
Status pairs_initialize(Pairs *pairs, const Roster *roster, const ListRoom *room);
void pairs_release(Pairs *pairs);

// For a program that has the pair potential.
void pairs_start_defines(const Pairs *pairs, bool analysis, Defines *defines);

// Follows the roster's places, and waits for the device.
Status pairs_place_exceptions(const Pairs *pairs);
// Through the atoms' patcher.
Status pairs_write_exception(const Pairs *pairs, int exception);

// Follows every atoms_sort, whether or not direct space is requested.
Status pairs_search(const Pairs *pairs, DeviceStream *stream, const Request *request);
Status pairs_evaluate(const Pairs *pairs, DeviceStream *stream, const Request *request);

// The search and the evaluation of a request for forces and energy, with partial sums of TALLY_PARTS each in
// the analysis's energies. The first preparation compiles their kernels.
Status pairs_prepare_analysis(Pairs *pairs);
Status pairs_analyze(const Pairs *pairs, DeviceStream *stream, const Request *request);
