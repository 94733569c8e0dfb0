// The arguments of the kernels of the biases; see kernel/arguments.h.
#pragma once

#include "bias/layout.h"
#include "bonded/layout.h"

#define MEMBER_ARGUMENTS(X)                                                                                  \
    X(VALUE, int, force_groups, (int)module->task)                                                           \
    X(READ, real4, positions, openmm->positions)                                                             \
    X(READ, int, sources, biases->lists[SOURCES])                                                            \
    X(READ, real4, weights, biases->lists[WEIGHTS])                                                          \
    X(SHARE, real4, centres, biases->centres)                                                                \
    X(SHARE, real4, gradients, biases->gradients)                                                            \
    X(SHARE, real, partials, biases->partials)

#define FORMULA_ARGUMENTS(X)                                                                                 \
    X(READ, precise, constants, biases->constants)                                                           \
    X(READ, real, tables, biases->lists[TABLES])

#define GROUP_ARGUMENTS(X) MEMBER_ARGUMENTS(X) X(READ, GroupTask, tasks, biases->lists[GROUP_TASKS])

#define TERM_ARGUMENTS(X)                                                                                    \
    MEMBER_ARGUMENTS(X)                                                                                      \
    FORMULA_ARGUMENTS(X)                                                                                     \
    X(READ, TermTask, tasks, biases->lists[TERM_TASKS])                                                      \
    X(READ, real, parameters, biases->lists[TERM_PARAMETERS])                                                \
    X(READ, real4, box_rows, biases->box_rows)

#define BIAS_ARGUMENTS(X)                                                                                    \
    MEMBER_ARGUMENTS(X)                                                                                      \
    FORMULA_ARGUMENTS(X)                                                                                     \
    X(VALUE, int, outputs, outputs)                                                                          \
    X(VALUE, int, plane, (int)(openmm->forces.size / 3))                                                     \
    X(READ, BiasTask, tasks, biases->lists[BIAS_TASKS])                                                      \
    X(READ, int, partial_starts, biases->lists[PARTIAL_STARTS])                                              \
    X(READ, int, uses, biases->lists[USES])                                                                  \
    X(SHARE, int64, forces, openmm->forces)                                                                  \
    X(SHARE, ForceSum, sums, sums)                                                                           \
    X(WRITE, mixed, energies, openmm->energy)
