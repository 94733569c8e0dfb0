#include "mesh/solver.h"

#include "atoms/layout.h"
#include "base/box.h"

#include <math.h>

extern const char fused_kernel_source[], library_kernel_source[];

static size_t depth(MeshSize size) {
    return (size_t)size.z / 2 + 1;
}

static size_t point_count(MeshSize size) {
    return (size_t)size.x * (size_t)size.y * (size_t)size.z;
}

static size_t mode_count(MeshSize size) {
    return (size_t)size.x * (size_t)size.y * depth(size);
}

static size_t folded_rows(MeshSize size) {
    return (size_t)size.y / 2 + 1;
}

// In fours of reals. Rounded up, so that meshes of about one size share a program.
static size_t plane_capacity(MeshSize size) {
    const size_t plane = folded_rows(size) * (depth(size) | 1),
                 lines = FUSED_LINES * ((size_t)size.x / 2 + 1);
    return groups_for(plane > lines ? plane : lines, 384) * 384;
}

static bool fits_fused(const Target *target, MeshSize size) {
    const int most = target->tuning.fused_size;
    const size_t fours = plane_capacity(size) + (size_t)(FUSED_LINES + 3) * FUSED_MAX_SIZE / 2;
    return size.x <= most && size.y <= most && size.z <= most &&
           fours * device_type_bytes(target_real(target, 4)) <= device_info(target->context)->local_bytes;
}

static size_t solve_groups(const Solver *solver) {
    if (solver->is_fused)
        return groups_for((size_t)solver->size.y * depth(solver->size), FUSED_LINES);
    const size_t most = 8 * (size_t)device_info(solver->target->context)->compute_units;
    const size_t groups = groups_for(mode_count(solver->size), MESH_GROUP);
    return groups < most ? groups : most;
}

static Status initialize_fused(Solver *solver, Defines *defines) {
    const int sizes[] = {solver->size.x, solver->size.y, solver->size.z};
    double circles[3 * FUSED_MAX_SIZE][2];
    size_t count = 0;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < sizes[axis]; i++, count++) {
            circles[count][0] = cos(2 * PI * i / sizes[axis]);
            circles[count][1] = sin(2 * PI * i / sizes[axis]);
        }
    const Target *target = solver->target;
    TRY(target_create_table(target, 2, count, (double *)circles, &solver->circles));
    TRY(target_allocate(target, target_real(target, 1), point_count(solver->size), &solver->potential));
    TRY(target_allocate(target, target_real(target, 2), mode_count(solver->size), &solver->spectrum));
    define_int(defines, "PLANE_CAPACITY", (int)plane_capacity(solver->size));
    TRY(target_allocate(target, (DeviceType){DEVICE_UINT32, 1}, PROGRESS_WORDS, &solver->progress));
    const KernelName kernels[] = {{"transform_mesh", &solver->before},
                                  {target->tuning.fused_phases > 1 ? NULL : "solve_mesh", &solver->solve},
                                  {"restore_mesh", &solver->after},
                                  {0}};
    return defines_compile(defines, fused_kernel_source, kernels, &solver->program);
}

static Status initialize_library(Solver *solver, const Defines *defines) {
    const int sizes[] = {solver->size.x, solver->size.y, solver->size.z};
    if (!solver->fft.create)
        return status_fail(STATUS_UNSUPPORTED, "a mesh of %d x %d x %d needs an FFT library", sizes[0],
                           sizes[1], sizes[2]);
    TRY(solver->fft.create(solver->fft.host, sizes, solver->stream, &solver->plan));
    solver->potential = solver->plan.real;
    solver->spectrum = solver->plan.spectrum;
    TRY(device_buffer_check(&solver->potential, target_real(solver->target, 1), point_count(solver->size)));
    TRY(device_buffer_check(&solver->spectrum, target_real(solver->target, 2), mode_count(solver->size)));
    const KernelName kernels[] = {{"take_sources", &solver->before}, {"solve", &solver->solve}, {0}};
    return defines_compile(defines, library_kernel_source, kernels, &solver->program);
}

Status solver_initialize(Solver *solver, const Target *target, MeshSize size, const FftProvider *fft,
                         DeviceStream *stream) {
    *solver = (Solver){
        .target = target, .stream = stream, .size = size, .is_fused = fits_fused(target, size), .fft = *fft};
    TRY(target_allocate(target, (DeviceType){DEVICE_INT64, 1}, point_count(size), &solver->sources));
    TRY(target_allocate(target, target_real(target, 1), mode_count(size), &solver->influence));
    TRY(target_allocate(target, target_wide(target), solve_groups(solver) * MESH_GROUP, &solver->energies));
    Defines defines;
    defines_start(&defines, target);
    return solver->is_fused ? initialize_fused(solver, &defines) : initialize_library(solver, &defines);
}

void solver_release(Solver *solver) {
    device_buffer_free(&solver->sources);
    device_buffer_free(&solver->influence);
    device_buffer_free(&solver->potential);
    device_buffer_free(&solver->energies);
    device_buffer_free(&solver->spectrum);
    device_buffer_free(&solver->progress);
    device_table_destroy(&solver->circles);
    device_program_destroy(solver->program);
    if (solver->plan.handle)
        solver->fft.destroy(solver->plan.handle);
    *solver = (Solver){0};
}

static Status run_fused(const Solver *solver, float unit, int energy) {
    const MeshSize size = solver->size;
    const int tasks[4] = {size.x * (int)groups_for(depth(size), FUSED_LINES), (int)solve_groups(solver),
                          size.x * (int)groups_for(folded_rows(size), FUSED_LINES)};
    const int most = (int)fmax(tasks[0], fmax(tasks[1], tasks[2]));
    DeviceKernel *const kernels[] = {solver->before, solver->solve, solver->after};
    for (int phase = 0; phase < 3 && kernels[phase]; phase++)
        TRY(DEVICE_LAUNCH(kernels[phase], solver->stream, (size_t)(solver->solve ? tasks[phase] : most),
                          MESH_GROUP, DEVICE_VALUE(size), DEVICE_VALUE(unit), DEVICE_VALUE(energy),
                          DEVICE_VALUE(tasks), DEVICE_TABLE(solver->circles),
                          DEVICE_BUFFER(solver->influence), DEVICE_BUFFER(solver->sources),
                          DEVICE_BUFFER(solver->spectrum), DEVICE_BUFFER(solver->potential),
                          DEVICE_BUFFER(solver->energies), DEVICE_BUFFER(solver->progress)));
    return STATUS_OK;
}

static Status run_library(const Solver *solver, float unit, int energy) {
    const int points = (int)point_count(solver->size);
    TRY(DEVICE_LAUNCH(solver->before, solver->stream, solve_groups(solver), MESH_GROUP, DEVICE_VALUE(points),
                      DEVICE_VALUE(unit), DEVICE_BUFFER(solver->sources), DEVICE_BUFFER(solver->potential)));
    TRY(solver->fft.execute(solver->plan.handle, true));
    TRY(DEVICE_LAUNCH(solver->solve, solver->stream, solve_groups(solver), MESH_GROUP,
                      DEVICE_VALUE(solver->size), DEVICE_VALUE(energy), DEVICE_BUFFER(solver->influence),
                      DEVICE_BUFFER(solver->spectrum), DEVICE_BUFFER(solver->energies)));
    return solver->fft.execute(solver->plan.handle, false);
}

Status solver_run(const Solver *solver, float unit, bool energy) {
    return solver->is_fused ? run_fused(solver, unit, energy) : run_library(solver, unit, energy);
}
