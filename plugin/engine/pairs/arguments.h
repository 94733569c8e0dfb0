// The arguments of the search and the pair kernel; see kernel/arguments.h. The evaluators' own follow them.
//
// What a kernel loads ahead of its use is SHARE. A compiler that knows it to be constant puts the load off.
#pragma once

#define PAIR_ARGUMENTS(X)                                                                                    \
    X(VALUE, int, first_counter, pass->module.first_counter)                                                 \
    X(VALUE, Grid, grid, atoms->fit.grid)                                                                    \
    X(VALUE, unsigned, pool_units, (unsigned)(pair_list_capacity(&pass->list) / POOL_UNIT))                  \
    X(VALUE, int, wanted_outputs, outputs_of(pass))                                                          \
    X(VALUE, int, merges_search, merges_search)                                                              \
    X(VALUE, int, trails, chain.trails)                                                                      \
    X(VALUE, Division, division, pass->list.division)                                                        \
    X(READ, DeviceBox, box, atoms->box)                                                                      \
    X(SHARE, real4, sorted, *sorted_of(pass))                                                                \
    X(READ, float, displacements, atoms->displacements)                                                      \
    X(READ, int, slots, atoms->slots)                                                                        \
    X(READ, int, domains, atoms->domains)                                                                    \
    X(READ, int, slot_atoms, atoms->slot_atoms)                                                              \
    X(READ, real4, bounds, atoms->bounds)                                                                    \
    X(READ, int, cluster_columns, atoms->cluster_columns)                                                    \
    X(READ, int, cell_starts, atoms->cell_starts)                                                            \
    X(READ, int, column_starts, atoms->column_starts)                                                        \
    X(READ, int, exclusion_starts, pass->exclusions->starts)                                                 \
    X(READ, int, exclusions, pass->exclusions->partners)                                                     \
    X(SHARE, uint, state, atoms->state)                                                                      \
    X(SHARE, Segment, segments, pass->list.segments)                                                         \
    X(SHARE, uint, pool, pass->list.pool)                                                                    \
    X(SHARE, ForceSum, sums, *sums_of(pass))                                                                 \
    X(WRITE, mixed, energies, *energies_of(pass))                                                            \
    X(WRITE, mixed, derivatives, pass->derivatives)
