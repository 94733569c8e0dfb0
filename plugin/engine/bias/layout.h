// What the host and the kernels of the biases both know. Compiled as C and as kernel source.
//
// A member is a place in the lists of sources and of gradients: an atom of a group, or a corner of a term.
// Its source is an atom, or the complement of the number of a group, whose centre it then stands for.
#pragma once

#define GROUP_BLOCK 256
#define BIAS_BLOCK 128
#define MOST_VARIABLES 32

typedef struct PlacedFormula {
    int number, first_constant, first_table;
} PlacedFormula;

// Each task is the work of one block. `first` and `end` are members.

typedef struct GroupTask {
    int force_group, first, end, first_weight;
    int partial; // where its deviation goes; negative if only its centre is wanted
} GroupTask;

typedef struct TermTask {
    int force_group, first, term_count, corner_count, first_parameter, parameter_count;
    PlacedFormula formula;
    int partial; // where the sum of its terms goes
} TermTask;

typedef struct BiasTask {
    int force_group, first_variable, variable_count;
    PlacedFormula formula;
    int energy_place; // negative for a task that gives forces, which has the rest
    int variable, first, end;
    // For the atoms of a centroid, with the corners that stand for it. Otherwise there are no uses.
    int first_weight, first_use, end_use;
} BiasTask;
