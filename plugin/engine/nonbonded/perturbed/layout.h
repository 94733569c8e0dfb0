// What the host and the perturbed particles' kernels both know. Compiled as C and as kernel source.
#pragma once

// A core, a particle and a changing exception have ROWS_EACH rows of four reals each, in that order. A core's
// gradient is summed in CORE_COPIES places, so that atomics don't queue.
#define ROWS_EACH 2
#define CORE_COPIES 64

typedef struct PerturbedCounts {
    int subsets, cores, soft, particles, changing; // as in the model
    int first_exception_slot, first_core_slot;     // of the gradient; see model/alchemy/lambda_derivatives.h
    int active_particles, active_exceptions;       // the first so many are computed
    int blocks_each;                               // blocks that share a particle
} PerturbedCounts;
