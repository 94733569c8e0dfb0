// What the host and the minimizer's kernels both know. Compiled as C and as kernel source.
#pragma once

#include "step/layout.h"

#define MINIMIZER_BLOCK TOTAL_BLOCK
// So many of the latest steps s, and changes y of the gradient, stand for the curvature.
#define HISTORY 6

// What is summed over the atoms at a trial point. There the gradient is g, and s and y lead from the base.
enum {
    SUM_SPRING_ENERGY,
    SUM_CLASHES, // components of the force that are too large to be trusted
    SUM_SLOPE,   // g times the direction
    SUM_G_G,
    SUM_S_Y,
    SUM_Y_Y,
    SUM_G_S,
    SUM_G_Y,
    SUM_G_OLD_S,
    SUM_G_OLD_Y = SUM_G_OLD_S + HISTORY,
    SUM_COUNT = SUM_G_OLD_Y + HISTORY
};

enum {
    PHASE_STARTING, // the trial point is the first base
    PHASE_SEARCHING,
    PHASE_DONE,  // converged, out of iterations, or no step lowers the energy
    PHASE_STUCK, // in a clash that it can't resolve, or at an energy that is not finite
};

// The search's state is a row of `precise` numbers. A search along a line leaves from the base.
enum {
    // These three are given.
    SEARCH_STIFFNESS,
    SEARCH_TOLERANCE_SQUARED, // for the gradient's length
    SEARCH_MOST_ITERATIONS,
    SEARCH_PHASE,
    SEARCH_ITERATIONS,
    SEARCH_ENERGY, // at the base, with the springs'
    SEARCH_CLASHES,
    SEARCH_SLOPE, // of the energy along the direction, at the base
    SEARCH_STEP,
    SEARCH_TRIALS,
    SEARCH_IS_ACCEPTED, // the latest trial point is the new base
    SEARCH_HELD,        // pairs of s and y, which fill the first slots
    SEARCH_NEWEST,      // a slot
    // The direction is a sum of g, and of each slot's s and y, with these weights.
    SEARCH_WEIGHT_G,
    SEARCH_WEIGHTS_S,
    SEARCH_WEIGHTS_Y = SEARCH_WEIGHTS_S + HISTORY,
    // Products among those. One of s and y is known where y is no older.
    SEARCH_G_S = SEARCH_WEIGHTS_Y + HISTORY,
    SEARCH_G_Y = SEARCH_G_S + HISTORY,
    SEARCH_S_Y = SEARCH_G_Y + HISTORY,
    SEARCH_Y_Y = SEARCH_S_Y + HISTORY * HISTORY,
    SEARCH_SIZE = SEARCH_Y_Y + HISTORY * HISTORY
};

// What a launch of move_atoms does.
enum {
    TAKES_TRIAL = 1,   // as the base, if the decision has accepted it
    STAYS_AT_BASE = 2, // rather than go on to the next trial point
};
