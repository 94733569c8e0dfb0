// The dispersion correction of the pairs that have a soft particle. Unlike the rest it follows the couplings'
// global parameters, so it is summed over classes of particles.
#pragma once

#include "model/alchemy/perturbation.h"

typedef struct ParticleClass {
    MixingValues lj;
    int subset, size;
    bool is_soft;
    int next_place; // while the classes are compacted
} ParticleClass;

// Times the volume.
typedef struct CoreCorrection {
    double energy, by_scale, by_mix;
    bool is_current;
} CoreCorrection;

typedef struct SoftCorrection {
    int class_count, node_count;
    ParticleClass *classes;
    int *particle_classes; // one more than the index; zero before the first assignment
    QuadratureNode *nodes;
    Reshaping inside; // what a shift or a force switch takes inside the cutoff, whatever the soft core
    CoreCorrection *cores;
    int core_count;
} SoftCorrection;

// `correction` starts zeroed. `tail` has modified_power_left_out for each coefficient.
Status soft_correction_create(SoftCorrection *correction, Model *model, const PairCoefficients *tail);

// Like the rest of the correction, it takes the offsets at their default values.
void soft_correction_assign(SoftCorrection *correction, const Model *model, int particle,
                            const Parameters *at_defaults);

// After a round of assignments. Drops the classes that have become empty, once those are the most.
void soft_correction_compact(SoftCorrection *correction, int particle_count);

// Call when the table changes, and when one core does.
void soft_correction_forget_all(SoftCorrection *correction);
void soft_correction_forget(SoftCorrection *correction, int core);

const CoreCorrection *soft_correction_evaluate(SoftCorrection *correction, const Model *model, int core);
