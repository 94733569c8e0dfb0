#include "nonbonded/mesh/solver.h"

#include "base/box.h"
#include "kernel/layout.h"
#include "nonbonded/mesh/arguments.h"

#include <math.h>

extern const KernelFile nonbonded_mesh_fused_cl, nonbonded_mesh_library_cl;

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
    return blocks_for(plane > lines ? plane : lines, 384) * 384;
}

static bool fits_fused(const KernelConfig *config, MeshSize size) {
    const int most = config->tuning.fused_size;
    const size_t fours = plane_capacity(size) + (size_t)(FUSED_LINES + 3) * FUSED_MAX_SIZE / 2;
    return size.x <= most && size.y <= most && size.z <= most &&
           fours * device_type_bytes(config_real(config, 4)) <= device_info(config->context)->local_bytes;
}

static size_t solve_blocks(const Solver *solver) {
    if (solver->is_fused)
        return blocks_for((size_t)solver->size.y * depth(solver->size), FUSED_LINES);
    const size_t most = 8 * (size_t)device_info(solver->config->context)->compute_units;
    const size_t blocks = blocks_for(mode_count(solver->size), MESH_BLOCK);
    return blocks < most ? blocks : most;
}

static Status initialize_fused(Solver *solver, Owner *owner) {
    const int sizes[] = {solver->size.x, solver->size.y, solver->size.z};
    double twiddles[3 * FUSED_MAX_SIZE][2];
    size_t count = 0;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < sizes[axis]; i++, count++) {
            twiddles[count][0] = cos(2 * PI * i / sizes[axis]);
            twiddles[count][1] = sin(2 * PI * i / sizes[axis]);
        }
    const KernelConfig *config = solver->config;
    TRY(own_table(owner, config, 2, count, (double *)twiddles, &solver->twiddles));
    TRY(own_buffer(owner, config, config_real(config, 1), point_count(solver->size), &solver->potential));
    TRY(own_buffer(owner, config, config_real(config, 2), mode_count(solver->size), &solver->spectrum));
    TRY(own_buffer(owner, config, (DeviceType){DEVICE_UINT32, 1}, PROGRESS_WORDS, &solver->progress));
    const KernelName kernels[] = {{"transform_mesh", &solver->before},
                                  {config->tuning.fused_phases > 1 ? NULL : "solve_mesh", &solver->solve},
                                  {"restore_mesh", &solver->after},
                                  {0}};
    ProgramText text;
    TRY(program_start(&text, config));
    define_int(&text, "PLANE_CAPACITY", (int)plane_capacity(solver->size));
    return own_program(owner, &text, &nonbonded_mesh_fused_cl, kernels, &solver->program);
}

static void release_plan(void *argument) {
    const Solver *solver = argument;
    if (solver->plan.handle)
        solver->fft.destroy(solver->plan.handle);
}

static Status initialize_library(Solver *solver, Owner *owner) {
    const int sizes[] = {solver->size.x, solver->size.y, solver->size.z};
    if (!solver->fft.create)
        return status_fail(STATUS_UNSUPPORTED, "a mesh of %d x %d x %d needs an FFT library", sizes[0],
                           sizes[1], sizes[2]);
    TRY(owner_add(owner, solver, release_plan));
    TRY(solver->fft.create(solver->fft.provider, sizes, &solver->plan));
    solver->potential = solver->plan.real;
    solver->spectrum = solver->plan.spectrum;
    TRY(device_buffer_check(&solver->potential, config_real(solver->config, 1), point_count(solver->size)));
    TRY(device_buffer_check(&solver->spectrum, config_real(solver->config, 2), mode_count(solver->size)));
    const KernelName kernels[] = {{"take_sources", &solver->before}, {"solve", &solver->solve}, {0}};
    ProgramText text;
    TRY(program_start(&text, solver->config));
    return own_program(owner, &text, &nonbonded_mesh_library_cl, kernels, &solver->program);
}

Status solver_initialize(Solver *solver, Owner *owner, const KernelConfig *config, MeshSize size,
                         const FftProvider *fft) {
    *solver = (Solver){.config = config, .size = size, .is_fused = fits_fused(config, size), .fft = *fft};
    TRY(own_buffer(owner, config, (DeviceType){DEVICE_INT64, 1}, point_count(size), &solver->sources));
    TRY(own_buffer(owner, config, config_real(config, 1), mode_count(size), &solver->influence));
    TRY(own_buffer(owner, config, config_mixed(config), solve_blocks(solver) * MESH_BLOCK,
                   &solver->energies));
    return solver->is_fused ? initialize_fused(solver, owner) : initialize_library(solver, owner);
}

static Status run_fused(const Solver *solver, Chain *chain, float unit, bool energy) {
    const MeshSize size = solver->size;
    const FusedTasks tasks = {size.x * (int)blocks_for(depth(size), FUSED_LINES), (int)solve_blocks(solver),
                              size.x * (int)blocks_for(folded_rows(size), FUSED_LINES)};
    const int blocks[] = {tasks.planes, tasks.lines, tasks.restored_planes};
    const int most = (int)fmax(blocks[0], fmax(blocks[1], blocks[2]));
    DeviceKernel *const kernels[] = {solver->before, solver->solve, solver->after};
    for (int phase = 0; phase < 3 && kernels[phase]; phase++)
        TRY(LAUNCH(chain, kernels[phase], (size_t)(solver->solve ? blocks[phase] : most), MESH_BLOCK,
                   FUSED_ARGUMENTS));
    return STATUS_OK;
}

static Status transform_forward(const void *argument, DeviceStream *stream) {
    const Solver *solver = argument;
    return solver->fft.execute(solver->plan.handle, true, stream);
}

static Status transform_back(const void *argument, DeviceStream *stream) {
    const Solver *solver = argument;
    return solver->fft.execute(solver->plan.handle, false, stream);
}

static Status run_library(const Solver *solver, Chain *chain, float unit, bool energy) {
    TRY(LAUNCH(chain, solver->before, solve_blocks(solver), MESH_BLOCK, TAKE_SOURCES_ARGUMENTS));
    TRY(chain_call(chain, transform_forward, solver));
    TRY(LAUNCH(chain, solver->solve, solve_blocks(solver), MESH_BLOCK, SOLVE_ARGUMENTS));
    return chain_call(chain, transform_back, solver);
}

Status solver_run(const Solver *solver, Chain *chain, float unit, bool energy) {
    return solver->is_fused ? run_fused(solver, chain, unit, energy)
                            : run_library(solver, chain, unit, energy);
}
