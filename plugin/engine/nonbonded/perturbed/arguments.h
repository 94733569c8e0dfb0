// The arguments of the perturbed particles' kernels; see kernel/arguments.h.
#pragma once

#define PERTURBED_ARGUMENTS(X)                                                                               \
    X(VALUE, Grid, grid, atoms->fit.grid)                                                                    \
    X(VALUE, PerturbedCounts, counts, job.counts)                                                            \
    X(VALUE, int, wants_forces, job.forces)                                                                  \
    X(VALUE, int, wants_energy, job.energy)                                                                  \
    X(VALUE, int, direct, job.direct)                                                                        \
    X(VALUE, int, states, job.states)                                                                        \
    X(READ, DeviceBox, box, atoms->box)                                                                      \
    X(READ, uint, state, atoms->state)                                                                       \
    X(READ, real4, sorted, atoms->sorted)                                                                    \
    X(READ, real4, positions, atoms->positions)                                                              \
    X(READ, float4, corrections, atoms->corrections)                                                         \
    X(READ, real4, parameters, data->particles->payload.rows)                                                \
    X(READ, real4, mixing_values, data->mixing_values)                                                       \
    X(READ, real4, rows, *job.rows)                                                                          \
    X(READ, int, slots, atoms->slots)                                                                        \
    X(READ, int, slot_atoms, atoms->slot_atoms)                                                              \
    X(READ, int, cell_starts, atoms->cell_starts)                                                            \
    X(READ, int, column_starts, atoms->column_starts)                                                        \
    X(READ, int, exclusion_starts, direct->exclusions.starts)                                                \
    X(READ, int, exclusions, direct->exclusions.partners)                                                    \
    X(READ, int, perturbed_atoms, data->perturbed_atoms)                                                     \
    X(READ, int, cores_by_subsets, data->cores_by_subsets)                                                   \
    X(READ, int2, marks, data->marks)           /* subset and rank */                                        \
    X(READ, int4, exceptions, data->exceptions) /* two atoms and the core */                                 \
    X(TABLE, real2, lj_table, direct->potential.lj_table)                                                    \
    X(TABLE, real2, coulomb_table, direct->potential.coulomb_table)                                          \
    X(SHARE, ForceSum, sums, atoms->sums)                                                                    \
    X(SHARE, ForceSum, gradient, perturbed->gradient)                                                        \
    X(WRITE, mixed, energies, *job.energies)

#define EXPORT_DERIVATIVES_ARGUMENTS(X)                                                                      \
    X(VALUE, int, slot_count, slots)                                                                         \
    X(VALUE, int, first_core, gradient_first_core(model))                                                    \
    X(VALUE, int, potential_count, potentials)                                                               \
    X(VALUE, int, first_term, perturbed_state_rows(model))                                                   \
    X(VALUE, int, openmm_rows, rows)                                                                         \
    X(VALUE, int, columns, buffers->derivative_columns)                                                      \
    X(READ, int, term_starts, perturbed->data.term_starts)                                                   \
    X(READ, real4, rows, perturbed->data.rows)                                                               \
    X(READ, real, potentials, perturbed->potentials)                                                         \
    X(SHARE, ForceSum, gradient, perturbed->gradient)                                                        \
    X(SHARE, mixed, derivatives, buffers->derivatives)
