// The arguments of the kernels for all pairs; see kernel/arguments.h.
#pragma once

#include "all_pairs/layout.h"

#define BOUNDS_ARGUMENTS(X)                                                                                  \
    X(BYTES, Geometry, geometry, tiling_geometry(tiling))                                                    \
    X(VALUE, int, atom_count, tiling->atom_count)                                                            \
    X(READ, real4, positions, tiling->runtime->buffers.positions)                                            \
    X(WRITE, real4, bounds, tiling->bounds)

#define CULL_ARGUMENTS(X)                                                                                    \
    X(BYTES, Geometry, geometry, tiling_geometry(tiling))                                                    \
    X(VALUE, int, group_count, tiling->group_count)                                                          \
    X(VALUE, int, tile_count, tiling->tile_count)                                                            \
    X(VALUE, int, words_each, (int)(tiling->marks.size / tiling->counts.size / CULL_BLOCK))                  \
    X(READ, real4, bounds, tiling->bounds)                                                                   \
    X(WRITE, uint, marks, tiling->marks)                                                                     \
    X(WRITE, int, starts, tiling->starts)                                                                    \
    X(WRITE, int, counts, tiling->counts)                                                                    \
    X(WRITE, int, near_count, tiling->near_count)                                                            \
    X(WRITE, int, near_tiles, tiling->near_tiles)

// Of every kernel that walks the tiles. Its first `spare_blocks` get none.
#define TILE_ARGUMENTS(X)                                                                                    \
    X(BYTES, Geometry, geometry, tiling_geometry(tiling))                                                    \
    X(VALUE, int, atom_count, tiling->atom_count)                                                            \
    X(VALUE, int, group_count, tiling->group_count)                                                          \
    X(VALUE, int, tile_count, tiling->tile_count)                                                            \
    X(VALUE, int, whole_count, tiling->whole_count)                                                          \
    X(VALUE, int, part_bits, tiling->part_bits)                                                              \
    X(VALUE, int, spare_blocks, (int)spare_blocks)                                                           \
    X(READ, real4, positions, tiling->runtime->buffers.positions)                                            \
    X(READ, int, near_count, tiling->near_count)                                                             \
    X(READ, int, near_tiles, tiling->near_tiles)                                                             \
    X(READ, int, mask_places, tiling->mask_places)                                                           \
    X(READ, uint, masks, tiling->masks)

#define SOLVENT_ARGUMENTS(X)                                                                                 \
    X(BYTES, Constants, constants, constants)                                                                \
    X(READ, real4, spheres, tables->spheres)                                                                 \
    X(SHARE, AtomSum, integrals, pairs->integrals)                                                           \
    X(SHARE, AtomSum, slopes, pairs->slopes)                                                                 \
    X(SHARE, ForceSum, sums, sums)

#define BORN_INTEGRALS_ARGUMENTS(X) TILE_ARGUMENTS(X) INTEGRAL_ARGUMENTS(X)
#define INTEGRAL_ARGUMENTS(X)                                                                                \
    SOLVENT_ARGUMENTS(X)                                                                                     \
    X(VALUE, int, neck_types, tables->solvent.neck_types)                                                    \
    X(READ, real4, necks, tables->necks)

#define PAIR_TERMS_ARGUMENTS(X) TILE_ARGUMENTS(X) TERM_ARGUMENTS(X)
#define TERM_ARGUMENTS(X)                                                                                    \
    SOLVENT_ARGUMENTS(X)                                                                                     \
    X(VALUE, int, wants_forces, runtime->evaluation.forces)                                                  \
    X(VALUE, int, exception_count, tables->exception_count)                                                  \
    X(READ, int2, exception_atoms, tables->exception_atoms)                                                  \
    X(READ, real4, exceptions, tables->exceptions)                                                           \
    X(READ, real4, particles, tables->particles)                                                             \
    X(READ, real4, rescalings, tables->rescalings)                                                           \
    X(WRITE, mixed, energies, pairs->energies)

#define HAND_OVER_ARGUMENTS(X)                                                                               \
    X(VALUE, int, atom_count, pairs->tables.atom_count)                                                      \
    X(VALUE, int, wants_forces, hands_forces)                                                                \
    X(VALUE, int, plane, (int)(openmm->forces.size / 3))                                                     \
    X(VALUE, int, energy_count, (int)energy_count)                                                           \
    X(VALUE, int, energy_rows, (int)energy_rows)                                                             \
    X(READ, real4, positions, openmm->positions)                                                             \
    X(READ, mixed, energies, pairs->energies)                                                                \
    X(WRITE, AtomSum, integrals, pairs->integrals)                                                           \
    X(WRITE, ForceSum, sums, pairs->sums)                                                                    \
    X(SHARE, int64, forces, openmm->forces)                                                                  \
    X(WRITE, mixed, openmm_energies, openmm->energy)
