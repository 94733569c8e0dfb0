// The arguments of the minimizer's kernels; see kernel/arguments.h. Its vectors are in the particles' order.
#pragma once

#include "minimizer/layout.h"

#define COPY_ARGUMENTS(X)                                                                                    \
    X(VALUE, int, atom_count, minimizer->atom_count)                                                         \
    X(READ, int, particles, openmm->particles)                                                               \
    X(READ, real4, positions, openmm->positions)                                                             \
    X(READ, float4, corrections, openmm->corrections)                                                        \
    X(WRITE, mixed4, copy, *copy)

#define MEASURE_ARGUMENTS(X)                                                                                 \
    X(VALUE, int, reads_ahead, reads_ahead)                                                                  \
    X(VALUE, int, rows, minimizer->blocks)                                                                   \
    X(VALUE, int, energy_count, (int)energy_count)                                                           \
    X(VALUE, int, atom_count, minimizer->atom_count)                                                         \
    X(VALUE, int, plane, (int)(openmm->forces.size / 3))                                                     \
    X(READ, int, particles, openmm->particles)                                                               \
    X(READ, mixed4, velocities, openmm->velocities)                                                          \
    X(READ, int, spring_starts, minimizer->spring_starts)                                                    \
    X(READ, int, spring_partners, minimizer->spring_partners)                                                \
    X(READ, mixed, spring_lengths, minimizer->spring_lengths)                                                \
    X(READ, precise, search, minimizer->search)                                                              \
    X(READ, mixed4, base, minimizer->base)                                                                   \
    X(READ, mixed4, trial, minimizer->trial)                                                                 \
    X(READ, real4, direction, minimizer->direction)                                                          \
    X(READ, real4, base_gradient, minimizer->base_gradient)                                                  \
    X(READ, real4, history, minimizer->history)                                                              \
    X(WRITE, real4, gradient, minimizer->gradient)                                                           \
    X(WRITE, int64, forces, openmm->forces)                                                                  \
    X(WRITE, mixed, energies, openmm->energy)                                                                \
    X(WRITE, precise, partial_energies, minimizer->partial_energies)                                         \
    X(WRITE, precise, partial_sums, minimizer->partial_sums)

#define DECIDE_ARGUMENTS(X)                                                                                  \
    X(BYTES, precise, host_energy, host_energy)                                                              \
    X(VALUE, int, energy_rows, (int)energy_blocks)                                                           \
    X(VALUE, int, rows, minimizer->blocks)                                                                   \
    X(READ, precise, partial_energies, minimizer->partial_energies)                                          \
    X(READ, precise, partial_sums, minimizer->partial_sums)                                                  \
    X(WRITE, precise, scalars, minimizer->stepper->scalars)                                                  \
    X(WRITE, precise, mirror, minimizer->stepper->mirror)                                                    \
    X(SHARE, precise, search, minimizer->search)

#define MOVE_ARGUMENTS(X)                                                                                    \
    X(VALUE, int, flags, flags)                                                                              \
    X(VALUE, int, atom_count, minimizer->atom_count)                                                         \
    X(READ, int, particles, openmm->particles)                                                               \
    X(SHARE, precise, search, minimizer->search)                                                             \
    X(READ, real4, gradient, minimizer->gradient)                                                            \
    X(WRITE, mixed4, base, *base)                                                                            \
    X(WRITE, mixed4, trial, minimizer->trial)                                                                \
    X(WRITE, real4, direction, minimizer->direction)                                                         \
    X(WRITE, real4, base_gradient, minimizer->base_gradient)                                                 \
    X(WRITE, real4, history, minimizer->history)                                                             \
    X(WRITE, real4, positions, openmm->positions)                                                            \
    X(WRITE, float4, corrections, openmm->corrections)
