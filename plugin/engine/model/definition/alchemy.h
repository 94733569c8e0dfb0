// The parts of a force's definition that free-energy work adds: subsets, their couplings, and end states.
#pragma once

#include <stdbool.h>

enum { MODEL_MAX_SUBSETS = 64, MAX_SOFT_CORE_POWER = 48, NO_GLOBAL = -1, DIRECT_GROUP = -1, LAST_GROUP = 31 };

// With x = r / sigma and the softness w, a pair has the energy 4 epsilon u:
typedef enum SoftCoreKind {
    SOFT_CORE_BEUTLER, // u = y^2 - y, with y = (w + x^c)^(-6 / c) and w = alpha (1 - lambda)^b
    // u = x^-12 - x^-6, continued as a parabola below x^6 = w, with w = 26 / 7 alpha^6 (1 - lambda)^b
    SOFT_CORE_GAPSYS,
} SoftCoreKind;

typedef enum CouplingKnob {
    KNOB_SCALE,         // lambda; the energy is also multiplied by lambda^a
    KNOB_INTERPOLATION, // moves the pair's sigma and epsilon linearly from state A at 0 to state B at 1
    KNOB_ALPHA,
    KNOB_A,
    KNOB_B,
    KNOB_C,
    KNOB_COUNT,
} CouplingKnob;

// The Lennard-Jones terms of all pairs and exceptions between two subsets, which may be the same.
typedef struct Coupling {
    int subsets[2];
    SoftCoreKind kind;
    bool is_reversed;  // lambda is 1 minus the scale's global
    bool is_corrected; // it has a share of the dispersion correction
    int group;         // its force group, or DIRECT_GROUP
    int globals[KNOB_COUNT];
    double constants[KNOB_COUNT]; // for the knobs with NO_GLOBAL
} Coupling;

// State B of a particle or an exception. Without one it is the same as state A.
typedef struct EndState {
    int target;
    double sigma, epsilon;
} EndState;

// All zero is a force without any of this.
typedef struct Alchemy {
    const int *subsets; // one a particle, or NULL for all in subset 0
    int coupling_count, particle_end_count, exception_end_count, derivative_count;
    const Coupling *couplings;
    const EndState *particle_ends, *exception_ends; // by ascending target
    const int *derivatives;                         // the globals that the energy is differentiated by
} Alchemy;

// NULL if the target has none.
const EndState *find_end_state(const EndState *states, int count, int target);
