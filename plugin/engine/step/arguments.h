// The arguments of this folder's kernels; see kernel/arguments.h.
#pragma once

#define UPDATE_ARGUMENTS(X)                                                                                  \
    X(VALUE, int, flags, (int)flags)                                                                         \
    X(VALUE, int, atom_count, stepper->runtime->setup.atom_count)                                            \
    X(VALUE, int, plane, (int)(openmm->forces.size / 3))                                                     \
    X(VALUE, int, unsorted_count, (int)unsorted_sums.size)                                                   \
    X(VALUE, int, noise_offset, request->noise_offset)                                                       \
    X(VALUE, int, value_count, (int)update->values.size)                                                     \
    X(READ, precise, values, update->values)                                                                 \
    X(READ, precise, scalars, stepper->scalars)                                                              \
    X(READ, int2, lanes, updater->lanes)                                                                     \
    X(READ, mixed, squares, updater->squares)                                                                \
    X(READ, mixed, weights, updater->weights)                                                                \
    X(READ, int, particles, openmm->particles)                                                               \
    X(WRITE, real4, positions, openmm->positions)                                                            \
    X(WRITE, float4, corrections, openmm->corrections)                                                       \
    X(WRITE, mixed4, velocities, openmm->velocities)                                                         \
    X(WRITE, int64, forces, openmm->forces)                                                                  \
    X(SHARE, float4, stock_noise, *(update->draws ? &updater->stock_noise : &none))                          \
    X(SHARE, uint4, noise_states, updater->noise_states)                                                     \
    X(BYTES, mixed, momentum_scale, as_mixed(&stepper->config, &momentum_scale, 1))                          \
    X(SHARE, int64, momentum, updater->momentum)                                                             \
    X(SHARE, int, momentum_turns, updater->momentum_turns)                                                   \
    X(VALUE, int, is_periodic, stepper->runtime->config.is_periodic)                                         \
    X(VALUE, float, cutoff, (float)atoms->least_cutoff)                                                      \
    X(VALUE, float, list_radius, (float)config_list_radius(&stepper->config, atoms->least_cutoff))           \
    X(READ, DeviceBox, box, atoms->box)                                                                      \
    X(READ, real4, anchors, atoms->anchors)                                                                  \
    X(WRITE, real4, sorted, atoms->sorted)                                                                   \
    X(WRITE, float, displacements, atoms->displacements)                                                     \
    X(READ, int, slots, atoms->slots)                                                                        \
    X(WRITE, ForceSum, sums, atoms->sums)                                                                    \
    X(WRITE, ForceSum, unsorted_sums, unsorted_sums)                                                         \
    X(SHARE, uint, state, atoms->state)                                                                      \
    X(WRITE, mixed4, kept, *(request->kept ? request->kept : &none))                                         \
    X(READ, mixed4, other_kept, *(request->other_kept ? request->other_kept : &none))                        \
    X(READ, precise, tables, *(request->tables ? request->tables : &none))                                   \
    X(WRITE, mixed4, variables, *(request->variables ? request->variables : &none))                          \
    X(VALUE, int, coupled_threads, (int)updater->coupled.lengths.size)                                       \
    X(READ, int2, coupled_places, updater->coupled.places)                                                   \
    X(SHARE, mixed4, solutions, updater->coupled.solutions)                                                  \
    X(READ, int, roles, update->roles)                                                                       \
    X(VALUE, int, chain_count, (int)update->extras.chain_growths.size)                                       \
    X(READ, mixed, chain_growths, update->extras.chain_growths)                                              \
    X(WRITE, mixed, chain_energies, update->extras.chain_energies)                                           \
    X(WRITE, mixed, partial_sums, updater->partial_sums)

// This list and the next follow an update's.
#define COUPLED_ARGUMENTS(X)                                                                                 \
    X(VALUE, int, first_call, first_call)                                                                    \
    X(VALUE, int, end_call, first_call + at_once)                                                            \
    X(VALUE, int, variable_count, needs.variable_count)                                                      \
    X(READ, CoupledThread, threads, coupled->threads)                                                        \
    X(READ, mixed, lengths, coupled->lengths)                                                                \
    X(WRITE, mixed4, variable_copies, coupled->variable_copies)

#define SITE_ARGUMENTS(X)                                                                                    \
    X(VALUE, int, site_count, (int)sites->passed.size)                                                       \
    X(READ, SiteRow, rows, sites->rows)                                                                      \
    X(READ, mixed4, numbers, sites->numbers)                                                                 \
    X(READ, int2, parents, sites->parents)                                                                   \
    X(READ, mixed4, parent_weights, sites->weights)                                                          \
    X(READ, mixed4, site_box, sites->box)                                                                    \
    X(WRITE, mixed4, passed, sites->passed)

#define MOMENTUM_ARGUMENTS(X)                                                                                \
    X(VALUE, int, trails, trails)                                                                            \
    X(VALUE, int, atom_count, stepper->runtime->setup.atom_count)                                            \
    X(BYTES, mixed, momentum_scale, as_mixed(&stepper->config, &momentum_scale, 1))                          \
    X(READ, mixed4, velocities, stepper->openmm.velocities)                                                  \
    X(READ, int, momentum_turns, updater->momentum_turns)                                                    \
    X(SHARE, int64, momentum, updater->momentum)

#define CHAIN_ARGUMENTS(X)                                                                                   \
    X(VALUE, int, block_count, (int)chains->updater->blocks)                                                 \
    X(VALUE, int, parts, chains->shape.parts)                                                                \
    X(VALUE, int, stages, chains->shape.stages)                                                              \
    X(READ, mixed, settings, chains->settings)                                                               \
    X(READ, mixed, energies, chains->energies)                                                               \
    X(SHARE, mixed, beads, chains->beads)                                                                    \
    X(WRITE, mixed, growths, chains->growths)

#define BLOCK_SUM_ARGUMENTS(X)                                                                               \
    X(VALUE, int, count, (int)(values->size / (size_t)columns))                                              \
    X(VALUE, int, columns, columns)                                                                          \
    X(VALUE, int, column, column)                                                                            \
    X(READ, mixed, values, *values)                                                                          \
    X(WRITE, mixed, partial_sums, stepper->partial_energies)

#define SCALAR_SUM_ARGUMENTS(X)                                                                              \
    X(VALUE, int, count, (int)partial_sums->size)                                                            \
    X(VALUE, int, scalar, scalar)                                                                            \
    X(READ, mixed, partial_sums, *partial_sums)                                                              \
    X(WRITE, precise, scalars, stepper->scalars)                                                             \
    X(WRITE, precise, mirror, stepper->mirror)

#define SET_VALUES_ARGUMENTS(X)                                                                              \
    X(VALUE, int, count, (int)buffer->size)                                                                  \
    X(BYTES, CarriedValues, carried, carried)                                                                \
    X(WRITE, precise, values, *buffer)

#define SCAN_ARGUMENTS(X)                                                                                    \
    X(VALUE, int, count, (int)scan->stepper->openmm.energy.size)                                             \
    X(VALUE, int, width, (int)scan->parameters.size)                                                         \
    X(VALUE, int, rows, (int)rows)                                                                           \
    X(VALUE, int, row, (int)row)                                                                             \
    X(READ, real, table, scan->table)                                                                        \
    X(WRITE, real, parameters, scan->parameters)                                                             \
    X(WRITE, mixed, values, scan->stepper->openmm.energy)                                                    \
    X(WRITE, mixed, partial_sums, scan->sums)

#define SCALE_ARGUMENTS(X)                                                                                   \
    X(VALUE, int, piece_count, (int)scaling->pieces.size)                                                    \
    X(VALUE, int, count, (int)scaling->starts.size - 1)                                                      \
    X(BYTES, Strain, strain, strain)                                                                         \
    X(READ, int, starts, scaling->starts)                                                                    \
    X(READ, int2, pieces, scaling->pieces)                                                                   \
    X(SHARE, mixed4, piece_sums, scaling->piece_sums)                                                        \
    X(READ, int, atoms, scaling->atoms)                                                                      \
    X(SHARE, real4, positions, openmm->positions)                                                            \
    X(SHARE, float4, corrections, openmm->corrections)

#define COPY_ARGUMENTS(X)                                                                                    \
    X(VALUE, int, count, (int)from->positions.size)                                                          \
    X(READ, real4, positions, from->positions)                                                               \
    X(READ, float4, corrections, from->corrections)                                                          \
    X(READ, int64, forces, from->forces)                                                                     \
    X(WRITE, real4, new_positions, to->positions)                                                            \
    X(WRITE, float4, new_corrections, to->corrections)                                                       \
    X(WRITE, int64, new_forces, to->forces)

#define KEEP_ARGUMENTS(X)                                                                                    \
    X(VALUE, int, atom_count, (int)apart->sums.size)                                                         \
    X(VALUE, int, energy_count, (int)apart->energies.size)                                                   \
    X(WRITE, ForceSum, sums, apart->sums)                                                                    \
    X(WRITE, mixed, energies, apart->energies)                                                               \
    X(WRITE, mixed4, kept, *apart->kept)                                                                     \
    X(WRITE, mixed, partial_sums, apart->partial_sums)

#define SUM_STATES_ARGUMENTS(X)                                                                              \
    X(VALUE, int, first_blocks, (int)first_blocks)                                                           \
    X(VALUE, int, second_blocks, (int)second_blocks)                                                         \
    X(VALUE, int, first_count, (int)first->energy.size)                                                      \
    X(VALUE, int, second_count, (int)second->energy.size)                                                    \
    X(VALUE, int, shared_count, (int)shared->energies.size)                                                  \
    X(WRITE, mixed, first_energies, first->energy)                                                           \
    X(WRITE, mixed, second_energies, second->energy)                                                         \
    X(WRITE, mixed, shared_energies, shared->energies)                                                       \
    X(WRITE, precise, partial_sums, weights->partial_sums)

#define WEIGH_ARGUMENTS(X)                                                                                   \
    X(BYTES, CarriedValues, carried, carried)                                                                \
    X(VALUE, int, atom_count, (int)atom_count(weights))                                                      \
    X(VALUE, int, plane, (int)(outer->forces.size / 3))                                                      \
    X(VALUE, int, first_blocks, (int)first_blocks)                                                           \
    X(VALUE, int, second_blocks, (int)second_blocks)                                                         \
    X(VALUE, int, blocks, (int)blocks)                                                                       \
    X(SHARE, precise, partial_sums, weights->partial_sums)                                                   \
    X(READ, int4, counterparts, weights->counterparts)                                                       \
    X(READ, int, slots, shared->slots)                                                                       \
    X(WRITE, ForceSum, shared_forces, shared->forces)                                                        \
    X(WRITE, int64, first_forces, first->forces)                                                             \
    X(WRITE, int64, second_forces, second->forces)                                                           \
    X(SHARE, int64, forces, outer->forces)

#define ORDERS_ARGUMENTS(X)                                                                                  \
    X(BYTES, Orders, orders, orders)                                                                         \
    X(VALUE, int, order_count, globals->order_count)                                                         \
    X(READ, precise, tables, *globals->tables)                                                               \
    X(READ, precise, scalars, stepper->scalars)                                                              \
    X(WRITE, precise, stored, globals->on_device)                                                            \
    X(WRITE, precise, values, *values)                                                                       \
    X(WRITE, precise, mirror, *mirror)
