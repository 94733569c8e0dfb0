// The arguments of the bonded kernel; see kernel/arguments.h.
#pragma once

#include "bonded/layout.h"

#define BONDED_ARGUMENTS(X)                                                                                  \
    X(VALUE, int, count, (int)bonded->atoms.size)                                                            \
    X(VALUE, int, force_groups, (int)module->task)                                                           \
    X(VALUE, int, outputs, outputs)                                                                          \
    X(VALUE, int, plane, (int)(openmm->forces.size / 3))                                                     \
    X(READ, int4, atoms, bonded->atoms)                                                                      \
    X(READ, int2, spans, bonded->spans)                                                                      \
    X(READ, real4, terms, bonded->terms)                                                                     \
    X(READ, real4, positions, openmm->positions)                                                             \
    X(SHARE, int64, forces, openmm->forces)                                                                  \
    X(SHARE, ForceSum, sums, sums)                                                                           \
    X(WRITE, mixed, energies, openmm->energy)
