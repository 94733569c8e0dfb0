// The formula that a pair pass computes. evaluators.cl says what its kernel code must define.
#pragma once

#include "kernel/program.h"
#include "kernel/stages.h"

// A pass has room for one of each, and computes both in one go.
typedef enum EvaluatorKind { EVALUATOR_BUILT_IN, EVALUATOR_GENERATED, EVALUATOR_KINDS } EvaluatorKind;

typedef struct Evaluator Evaluator;

struct Evaluator {
    EvaluatorKind kind;
    void *owner;
    // Adds its macros and code. `shares_pass` says whether the pass has another evaluator.
    void (*write)(const Evaluator *evaluator, bool shares_pass, ProgramText *text);
    // Sets `*place` to its arguments, and calls `then` while they are valid.
    Status (*lend_arguments)(const Evaluator *evaluator, const Argument **place, Status (*then)(void *),
                             void *job);
    // Adds what must run between the sort and the search; may be NULL.
    Status (*add_stages)(const Evaluator *evaluator, Chain *chain);

    const DeviceBuffer *sorted; // positions with its weights; NULL if it has none
    int atom_reals;             // the most that it works out for an atom
    int derivative_count;
    const int *derivative_columns; // among OpenMM's

    struct PairPass *pass; // that it is in, if any
};
