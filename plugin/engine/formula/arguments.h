// The arguments of a generated force's kernels; see kernel/arguments.h.
#pragma once

// Added to the pair kernels'.
#define GENERATED_ARGUMENTS(X)                                                                               \
    X(SHARE, real4, values, list->values)                                                                    \
    X(READ, real4, globals, list->formula->device_globals)                                                   \
    X(TABLE, real, tables, list->formula->tables)

#define CARRY_ARGUMENTS(X)                                                                                   \
    X(READ, uint, state, atoms->state)                                                                       \
    X(READ, int, slot_atoms, atoms->slot_atoms)                                                              \
    X(READ, real4, rows, list->formula->rows)                                                                \
    X(READ, real4, globals, list->formula->device_globals)                                                   \
    X(TABLE, real, tables, list->formula->tables)                                                            \
    X(WRITE, real4, values, list->values)

#define MEMBER_ARGUMENTS(X)                                                                                  \
    X(VALUE, Grid, grid, atoms->fit.grid)                                                                    \
    X(VALUE, int, member_count, (int)walk->members.size)                                                     \
    X(VALUE, int, shares, walk_blocks_each(atoms->config, (int)walk->members.size))                          \
    X(VALUE, int, wants_forces, job.forces)                                                                  \
    X(VALUE, int, wants_energy, job.energy)                                                                  \
    X(VALUE, int, states, job.states)                                                                        \
    X(READ, DeviceBox, box, atoms->box)                                                                      \
    X(READ, uint, state, atoms->state)                                                                       \
    X(READ, real4, sorted, atoms->sorted)                                                                    \
    X(READ, int, slots, atoms->slots)                                                                        \
    X(READ, int, slot_atoms, atoms->slot_atoms)                                                              \
    X(READ, int, cell_starts, atoms->cell_starts)                                                            \
    X(READ, int, column_starts, atoms->column_starts)                                                        \
    X(READ, int, exclusion_starts, formula->exclusions.starts)                                               \
    X(READ, int, exclusions, formula->exclusions.partners)                                                   \
    X(READ, int, members, walk->members)                                                                     \
    X(READ, real4, rows, formula->rows)                                                                      \
    X(READ, real4, globals, *job.globals)                                                                    \
    X(TABLE, real, tables, formula->tables)                                                                  \
    X(SHARE, ForceSum, sums, atoms->sums)                                                                    \
    X(WRITE, mixed, energies, *job.energies)                                                                 \
    X(WRITE, mixed, derivatives, walk->derivatives)

#define TILE_WALK_ARGUMENTS(X) TILE_ARGUMENTS(X) WALKED_FORMULA_ARGUMENTS(X)
#define WALKED_FORMULA_ARGUMENTS(X)                                                                          \
    X(VALUE, int, wants_forces, runtime->evaluation.forces)                                                  \
    X(VALUE, int, wants_energy, runtime->evaluation.energy)                                                  \
    X(READ, DeviceBox, box, runtime->atoms.box)                                                              \
    X(READ, uint, state, runtime->atoms.state)                                                               \
    X(READ, int, slots, runtime->atoms.slots)                                                                \
    X(READ, real4, rows, formula->rows)                                                                      \
    X(READ, real4, globals, formula->device_globals)                                                         \
    X(TABLE, real, tables, formula->tables)                                                                  \
    X(SHARE, ForceSum, sums, runtime->atoms.sums)                                                            \
    X(WRITE, mixed, energies, walk->energies)                                                                \
    X(WRITE, mixed, derivatives, walk->derivatives)
