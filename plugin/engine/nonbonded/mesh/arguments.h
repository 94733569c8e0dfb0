// The arguments of reciprocal space's kernels; see kernel/arguments.h.
#pragma once

#define STENCIL_ARGUMENTS(X)                                                                                 \
    X(VALUE, MeshSize, size, mesh->solver.size)                                                              \
    X(READ, DeviceBox, box, atoms->box)                                                                      \
    X(READ, uint, state, atoms->state)                                                                       \
    X(READ, real4, sorted, payload->sorted)                                                                  \
    X(READ, real2, lj, payload->carried)

#define SPREAD_ARGUMENTS(X)                                                                                  \
    STENCIL_ARGUMENTS(X)                                                                                     \
    X(VALUE, float, scale, scale)                                                                            \
    X(VALUE, int, slot_count, (int)payload->sorted.size)                                                     \
    X(READ, int4, superclusters, atoms->superclusters)                                                       \
    X(SHARE, SourceSum, sources, mesh->solver.sources)

#define GATHER_ARGUMENTS(X)                                                                                  \
    STENCIL_ARGUMENTS(X)                                                                                     \
    X(VALUE, int, slot_count, (int)payload->sorted.size)                                                     \
    X(READ, int4, superclusters, atoms->superclusters)                                                       \
    X(VALUE, int, trails, chain->trails)                                                                     \
    X(READ, real, potential, mesh->solver.potential)                                                         \
    X(SHARE, ForceSum, sums, atoms->sums)

#define PROBE_ARGUMENTS(X)                                                                                   \
    X(VALUE, int, probe_count, (int)probes.atoms->size)                                                      \
    X(VALUE, int, first, probes.first)                                                                       \
    X(READ, int, probes, *probes.atoms)                                                                      \
    X(READ, int, slots, atoms->slots)                                                                        \
    X(WRITE, real, values, *probes.values)

#define SPREAD_PROBES_ARGUMENTS(X)                                                                           \
    STENCIL_ARGUMENTS(X)                                                                                     \
    PROBE_ARGUMENTS(X)                                                                                       \
    X(VALUE, float, scale, scale)                                                                            \
    X(SHARE, SourceSum, sources, mesh->solver.sources)

#define READ_POTENTIALS_ARGUMENTS(X)                                                                         \
    STENCIL_ARGUMENTS(X)                                                                                     \
    PROBE_ARGUMENTS(X)                                                                                       \
    X(READ, real, potential, mesh->solver.potential)

#define INFLUENCE_ARGUMENTS(X)                                                                               \
    X(VALUE, TransformShape, shape, mesh->solver.plan.shape)                                                 \
    X(VALUE, Strain, strain, strain)                                                                         \
    X(VALUE, int, table_size, SPECTRUM_ENTRIES)                                                              \
    X(VALUE, float, entries_per_wave_number, mesh->entries_per_wave_number)                                  \
    X(READ, DeviceBox, box, atoms->box)                                                                      \
    X(TABLE, real4, axis_factors, mesh->axis_factors)                                                        \
    X(TABLE, real2, table, mesh->spectrum)                                                                   \
    X(WRITE, real, influence, mesh->solver.influence)

#define TRANSFORM_ARGUMENTS(X)                                                                               \
    X(VALUE, TransformShape, shape, solver->plan.shape)                                                      \
    X(VALUE, float, unit, unit)                                                                              \
    X(VALUE, int, wants_energy, energy)                                                                      \
    X(TABLE, real2, roots, solver->roots)                                                                    \
    X(READ, real, influence, solver->influence)                                                              \
    X(SHARE, SourceSum, sources, solver->sources)                                                            \
    X(SHARE, real2, spectrum, solver->spectrum)                                                              \
    X(SHARE, real, potential, solver->potential)                                                             \
    X(SHARE, mixed, energies, solver->energies)                                                              \
    X(SHARE, uint, progress, solver->progress)

#define TAKE_SOURCES_ARGUMENTS(X)                                                                            \
    X(VALUE, int, points, (int)point_count(solver->size))                                                    \
    X(VALUE, float, unit, unit)                                                                              \
    X(WRITE, SourceSum, sources, solver->sources)                                                            \
    X(WRITE, real, mesh, solver->potential)

#define SOLVE_ARGUMENTS(X)                                                                                   \
    X(VALUE, MeshSize, size, solver->size)                                                                   \
    X(VALUE, int, wants_energy, energy)                                                                      \
    X(READ, real, influence, solver->influence)                                                              \
    X(WRITE, real2, spectrum, solver->spectrum)                                                              \
    X(WRITE, mixed, energies, solver->energies)

#define WAVE_ARGUMENTS(X)                                                                                    \
    X(VALUE, MeshSize, limits, ewald->limits)                                                                \
    X(READ, uint, state, atoms->state)                                                                       \
    X(READ, real4, sorted, ewald->payload->sorted)                                                           \
    X(WRITE, real4, waves, ewald->waves)

#define SUM_WAVES_ARGUMENTS(X)                                                                               \
    WAVE_ARGUMENTS(X)                                                                                        \
    PROBE_ARGUMENTS(X)                                                                                       \
    X(VALUE, Strain, strain, strain)                                                                         \
    X(VALUE, int, wants_energy, energy)                                                                      \
    X(READ, DeviceBox, box, atoms->box)                                                                      \
    X(WRITE, mixed, energies, ewald->energies)

#define WAVE_FORCES_ARGUMENTS(X)                                                                             \
    WAVE_ARGUMENTS(X)                                                                                        \
    X(SHARE, ForceSum, sums, atoms->sums)

#define PROBE_WAVES_ARGUMENTS(X)                                                                             \
    WAVE_ARGUMENTS(X)                                                                                        \
    PROBE_ARGUMENTS(X)
