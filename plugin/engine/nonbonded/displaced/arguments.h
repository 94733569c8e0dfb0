// The arguments of the displaced particles' kernels; see kernel/arguments.h.
#pragma once

#define DISPLACED_ARGUMENTS(X)                                                                               \
    X(VALUE, Grid, grid, atoms->fit.grid)                                                                    \
    X(VALUE, int, count, displaced->count)                                                                   \
    X(VALUE, int, shares, walk_blocks_each(atoms->config, displaced->count))                                 \
    X(READ, DeviceBox, box, atoms->box)                                                                      \
    X(READ, uint, state, atoms->state)                                                                       \
    X(READ, real4, sorted, payload->sorted)                                                                  \
    X(READ, real2, carried, payload->carried)                                                                \
    X(READ, int, slots, atoms->slots)                                                                        \
    X(READ, int, slot_atoms, atoms->slot_atoms)                                                              \
    X(READ, int, cell_starts, atoms->cell_starts)                                                            \
    X(READ, int, column_starts, atoms->column_starts)                                                        \
    X(READ, int, exclusion_starts, direct->exclusions.starts)                                                \
    X(READ, int, exclusions, direct->exclusions.partners)                                                    \
    X(READ, int, displaced_atoms, displaced->atoms)                                                          \
    X(READ, int, ranks, displaced->ranks)                                                                    \
    X(TABLE, real2, lj_table, direct->potential.lj_table)                                                    \
    X(TABLE, real2, coulomb_table, direct->potential.coulomb_table)                                          \
    X(SHARE, ForceSum, sums, atoms->sums)                                                                    \
    X(WRITE, mixed, energies, displaced->energies)

#define HOLLOW_ARGUMENTS(X)                                                                                  \
    X(VALUE, int, slot_count, (int)payload->sorted.size)                                                     \
    X(READ, int, slot_atoms, atoms->slot_atoms)                                                              \
    X(READ, uint, state, atoms->state)                                                                       \
    X(READ, int, ranks, displaced->ranks)                                                                    \
    X(READ, real4, sorted, payload->sorted)                                                                  \
    X(READ, real2, carried, payload->carried)                                                                \
    X(WRITE, real4, hollow_sorted, displaced->hollow_sorted)                                                 \
    X(WRITE, real2, hollow_carried, displaced->hollow_carried)
