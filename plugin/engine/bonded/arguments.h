// The arguments of the bonded kernel; see kernel/arguments.h.
#pragma once

#define BONDED_BLOCK 128
#define FORCE_GROUP_BITS 5 // of a force group

enum { ADDS_TO_OPENMM = 1, ADDS_TO_SUMS = 2, ADDS_ENERGY = 4 };

#define BONDED_ARGUMENTS(X)                                                                                  \
    X(VALUE, int, count, (int)bonded->atoms.size)                                                            \
    X(VALUE, int, force_groups, (int)force_groups)                                                           \
    X(VALUE, int, outputs, outputs)                                                                          \
    X(VALUE, int, plane, (int)(bonded->openmm.forces.size / 3))                                              \
    X(READ, int4, atoms, bonded->atoms)                                                                      \
    X(READ, int2, spans, bonded->spans)                                                                      \
    X(READ, real4, terms, bonded->terms)                                                                     \
    X(READ, real4, positions, bonded->openmm.positions)                                                      \
    X(SHARE, int64, forces, bonded->openmm.forces)                                                           \
    X(SHARE, ForceSum, sums, bonded->sums)                                                                   \
    X(WRITE, mixed, energies, bonded->openmm.energy)
