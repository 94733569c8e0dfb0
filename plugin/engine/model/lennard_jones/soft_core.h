// The Lennard-Jones term of a pair under a coupling, and its derivatives.
#pragma once

#include "base/status.h"
#include "model/definition/alchemy.h"
#include "model/lennard_jones/modifier.h"

// A coupling at the present values of the global parameters.
typedef struct SoftCore {
    SoftCoreKind kind;
    double scale, softness, power, mix;
    double scale_slope, softness_slope; // by the scale's global
    bool is_steep;                      // one of those is infinite, and was set to zero
} SoftCore;

#define HARD_CORE ((SoftCore){.kind = SOFT_CORE_BEUTLER, .scale = 1, .power = 6})

// `index` is for messages.
Status soft_core_evaluate(const Coupling *coupling, int index, const double *globals, SoftCore *core);

// In states A and B. The strength is 4 epsilon.
typedef struct PairEnds {
    double sigma[2], strength[2];
} PairEnds;

// What a modifier does at one distance: it multiplies the softened term by `factor`, and adds to r^-12 and
// r^-6 what it adds without a soft core.
typedef struct Reshaping {
    Interaction factor, added12, added6;
} Reshaping;

#define NO_RESHAPING ((Reshaping){.factor = {1, 0}})

typedef struct SoftPair {
    Interaction term;
    double by_sigma, by_strength; // the energy's derivatives by the pair's interpolated parameters
    double by_scale, by_mix;      // and by the coupling's two globals
} SoftPair;

SoftPair soft_pair(const SoftCore *core, const PairEnds *ends, double r2, const Reshaping *reshaping);

typedef struct QuadratureNode {
    double r6, weight;
} QuadratureNode;

// The weighted sum over several distances, without the force. `added` is counted once.
SoftPair soft_pair_sum(const SoftCore *core, const PairEnds *ends, const QuadratureNode *nodes, int count,
                       const Reshaping *added);
