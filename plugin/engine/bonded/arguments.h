// The arguments of the bonded kernel, and of the one that sets a box; see kernel/arguments.h.
#pragma once

#include "bonded/layout.h"

#define BONDED_ARGUMENTS(X)                                                                                  \
    X(VALUE, int, part_count, (int)quads_parts(quads))                                                       \
    X(VALUE, int, force_groups, (int)job->force_groups)                                                      \
    X(VALUE, int, trails, chain->trails)                                                                     \
    X(VALUE, int, outputs, outputs)                                                                          \
    X(VALUE, int, plane, (int)(openmm->forces.size / 3))                                                     \
    X(READ, int4, atoms, quads->atoms)                                                                       \
    X(READ, int4, rows, quads->rows)                                                                         \
    X(READ, int4, links, quads->links)                                                                       \
    X(READ, int2, runs, quads->runs)                                                                         \
    X(READ, int, run_starts, quads->run_starts)                                                              \
    X(READ, real4, terms, job->terms)                                                                        \
    X(READ, real4, box_rows, job->box_rows)                                                                  \
    X(READ, real4, positions, openmm->positions)                                                             \
    X(READ, int, slots, job->slots)                                                                          \
    X(SHARE, int64, forces, openmm->forces)                                                                  \
    X(SHARE, ForceSum, sums, job->sums)                                                                      \
    X(WRITE, mixed, energies, job->energies)

#define BOX_ROWS_ARGUMENTS(X)                                                                                \
    X(BYTES, BoxValues, box, as_mixed(rows->config, values, sizeof values / sizeof **values))                \
    X(WRITE, real4, rows, rows->buffer)
