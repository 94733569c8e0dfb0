// The arguments of this folder's kernels; see kernel/arguments.h.
#pragma once

#define SET_BOX_ARGUMENTS(X)                                                                                 \
    X(SHARE, DeviceBox, box, atoms->box)                                                                     \
    X(SHARE, uint, state, atoms->state)                                                                      \
    X(BYTES, MixedBox, exact, exact)                                                                         \
    X(VALUE, int, rebuild, rebuild)

#define SORT_ARGUMENTS(X)                                                                                    \
    X(VALUE, int, atom_count, atoms->count)                                                                  \
    X(VALUE, int, state_words, (int)atoms->state.size)                                                       \
    X(VALUE, int, imports, imports)                                                                          \
    X(VALUE, Grid, grid, atoms->fit.grid)                                                                    \
    X(VALUE, float, cutoff, (float)atoms->least_cutoff)                                                      \
    X(VALUE, float, list_radius, (float)config_list_radius(atoms->config, atoms->least_cutoff))              \
    X(SHARE, DeviceBox, box, atoms->box)                                                                     \
    X(SHARE, uint, state, atoms->state)                                                                      \
    X(READ, real4, positions, atoms->positions)                                                              \
    X(READ, float4, corrections, atoms->corrections)                                                         \
    X(READ, real4, rows, *rows)                                                                              \
    X(SHARE, real4, anchors, atoms->anchors)                                                                 \
    X(SHARE, real4, sorted, atoms->sorted)                                                                   \
    X(SHARE, real2, carried, atoms->carried)                                                                 \
    X(SHARE, float, displacements, atoms->displacements)                                                     \
    X(SHARE, real4, bounds, atoms->bounds)                                                                   \
    X(SHARE, int4, links, sorter->links)                                                                     \
    X(SHARE, int4, superclusters, atoms->superclusters)                                                      \
    X(SHARE, int, cell_counts, sorter->cell_counts)                                                          \
    X(SHARE, int, cell_heads, sorter->cell_heads)                                                            \
    X(SHARE, int, cell_starts, atoms->cell_starts)                                                           \
    X(SHARE, int, column_starts, atoms->column_starts)                                                       \
    X(SHARE, int, ranked, sorter->ranked)                                                                    \
    X(SHARE, int, slots, atoms->slots)                                                                       \
    X(SHARE, int, slot_atoms, atoms->slot_atoms)                                                             \
    X(SHARE, int, cluster_columns, atoms->cluster_columns)                                                   \
    X(SHARE, ForceSum, sums, atoms->sums)

#define CARRY_PAYLOAD_ARGUMENTS(X)                                                                           \
    X(READ, uint, state, atoms->state)                                                                       \
    X(READ, int, slot_atoms, atoms->slot_atoms)                                                              \
    X(READ, real4, positions, atoms->sorted)                                                                 \
    X(READ, real4, rows, payload->rows)                                                                      \
    X(WRITE, real4, sorted, payload->sorted)                                                                 \
    X(WRITE, real2, carried, payload->carried)

#define LEND_WEIGHTS_ARGUMENTS(X)                                                                            \
    X(VALUE, int, atom_count, atoms->count)                                                                  \
    X(READ, real4, rows, payload->rows)                                                                      \
    X(WRITE, real4, positions, atoms->positions)

#define SCATTER_ARGUMENTS(X)                                                                                 \
    X(VALUE, int, first, first)                                                                              \
    X(VALUE, int, count, count)                                                                              \
    X(READ, ScatteredRow, rows, scatter->staging)                                                            \
    X(SHARE, real4, table0, tables[0])                                                                       \
    X(SHARE, real4, table1, tables[1])                                                                       \
    X(SHARE, real4, table2, tables[2])                                                                       \
    X(SHARE, real4, table3, tables[3])

#define EXPORT_RESULTS_ARGUMENTS(X)                                                                          \
    X(VALUE, int, atom_count, atoms->count)                                                                  \
    X(VALUE, int, plane, (int)(forces->size / 3))                                                            \
    X(SHARE, uint, state, atoms->state)                                                                      \
    X(READ, int, slots, atoms->slots)                                                                        \
    X(SHARE, ForceSum, sums, atoms->sums)                                                                    \
    X(SHARE, int64, forces, *forces)                                                                         \
    X(VALUE, int, rows, (int)rows)                                                                           \
    X(VALUE, int64, count0, (int64_t)energies->from[0].size)                                                 \
    X(WRITE, mixed, energies0, energies->from[0])                                                            \
    X(VALUE, int64, count1, (int64_t)energies->from[1].size)                                                 \
    X(WRITE, mixed, energies1, energies->from[1])                                                            \
    X(VALUE, int64, count2, (int64_t)energies->from[2].size)                                                 \
    X(WRITE, mixed, energies2, energies->from[2])                                                            \
    X(VALUE, int64, count3, (int64_t)energies->from[3].size)                                                 \
    X(WRITE, mixed, energies3, energies->from[3])                                                            \
    X(WRITE, mixed, openmm_energies, energies->to)                                                           \
    X(VALUE, int, derivative_columns, energies->derivative_columns)                                          \
    X(WRITE, mixed, derivatives, energies->derivatives)

#define EXPORT_SUMS_ARGUMENTS(X)                                                                             \
    X(VALUE, int64, count, (int64_t)count)                                                                   \
    X(VALUE, int, step, from.columns)                                                                        \
    X(VALUE, int, first, from.column)                                                                        \
    X(VALUE, int, to_count, (int)threads)                                                                    \
    X(VALUE, int, to_step, to.columns)                                                                       \
    X(VALUE, int, to_first, to.column)                                                                       \
    X(WRITE, mixed, partial, *from.buffer)                                                                   \
    X(WRITE, mixed, to, *to.buffer)

#define MIRROR_STATE_ARGUMENTS(X)                                                                            \
    X(VALUE, int, count, (int)state->size)                                                                   \
    X(READ, uint, state, *state)                                                                             \
    X(WRITE, uint, mirror, mirror)
