#include "nonbonded/mesh/solver.h"

#include "base/box.h"
#include "base/memory.h"
#include "kernel/layout.h"
#include "nonbonded/mesh/arguments.h"

#include <math.h>
#include <stdlib.h>

extern const KernelFile nonbonded_mesh_transform_cl, nonbonded_mesh_library_cl;

static size_t point_count(MeshSize size) {
    return (size_t)size.x * (size_t)size.y * (size_t)size.z;
}

// With the padding of the last group.
static size_t mode_count(const Solver *solver) {
    const TransformShape *shape = &solver->plan.shape;
    return (size_t)solver->size.x * (size_t)shape->y.second * (size_t)shape->groups *
           (size_t)shape->group_lines;
}

// Beside a library's transforms.
static size_t solve_blocks(const Solver *solver) {
    const size_t most = 8 * (size_t)device_info(solver->config->context)->compute_units;
    const size_t blocks = blocks_for(mode_count(solver), MESH_BLOCK);
    return blocks < most ? blocks : most;
}

static void fill_circle(double (*roots)[2], int size) {
    for (int i = 0; i < size; i++) {
        roots[i][0] = cos(2 * PI * i / size);
        roots[i][1] = sin(2 * PI * i / size);
    }
}

static Status compile_transform(Solver *solver, Owner *owner, const double *roots) {
    const TransformPlan *plan = &solver->plan;
    const bool is_known = solver->config->tuning.transform == TRANSFORM_KNOWN_SHAPE;
    ProgramText text;
    TRY(program_start(&text, solver->config));
    define_int(&text, "LARGEST_PASS", LARGEST_PASS);
    define_int(&text, "ONE_LAUNCH", plan->is_one_launch);
    define_int(&text, "SLAB_BLOCK", plan->slabs.threads);
    define_int(&text, "SLAB_CAPACITY", plan->slabs.capacity);
    define_int(&text, "GROUP_BLOCK", plan->groups.threads);
    define_int(&text, "GROUP_CAPACITY", plan->groups.capacity);
    define_int(&text, "KNOWN_SHAPE", is_known);
    if (is_known) {
        const TransformShape *shape = &plan->shape;
        const Axis axes[] = {shape->x, shape->y, shape->z};
        program_append(&text, "#define SHAPE ");
        for (const Axis *axis = axes; axis < axes + 3; axis++)
            (void)fprintf(text.code.file, "{%d, %d, %d, %d, %d}, ", axis->first, axis->second, axis->step,
                          axis->inverse_step, axis->index);
        (void)fprintf(text.code.file, "%d, %d, %d, %d\n", shape->row, shape->groups, shape->group_lines,
                      shape->slabs);
        define_reals(&text, "KNOWN_ROOTS", roots, 2 * AXIS_ROOTS(0));
    }
    const KernelName kernels[] = {{"transform_mesh", &solver->before},
                                  {plan->is_one_launch ? NULL : "solve_mesh", &solver->solve},
                                  {"restore_mesh", &solver->after},
                                  {0}};
    return own_program(owner, &text, &nonbonded_mesh_transform_cl, kernels, &solver->program);
}

static Status initialize_transform(Solver *solver, Owner *owner) {
    const KernelConfig *config = solver->config;
    TRY(own_buffer(owner, config, config_real(config, 1), point_count(solver->size), &solver->potential));
    TRY(own_buffer(owner, config, config_real(config, 2), mode_count(solver), &solver->spectrum));
    TRY(own_buffer(owner, config, (DeviceType){DEVICE_UINT32, 1}, PROGRESS_WORDS, &solver->progress));
    const TransformShape *shape = &solver->plan.shape;
    const Axis axes[] = {shape->x, shape->y, shape->z};
    double(*roots)[2] = NULL;
    TRY(ALLOCATE(roots, AXIS_ROOTS(3)));
    for (int axis = 0; axis < 3; axis++) {
        fill_circle(&roots[PASS_ROOTS(axis, 0)], axes[axis].first);
        fill_circle(&roots[PASS_ROOTS(axis, 1)], axes[axis].second);
        fill_circle(&roots[AXIS_ROOTS(axis)], axes[axis].first * axes[axis].second);
    }
    Status status = compile_transform(solver, owner, (double *)roots);
    if (status == STATUS_OK)
        status = own_table(owner, config, 2, AXIS_ROOTS(3), (double *)roots, &solver->roots);
    free(roots);
    return status;
}

static void release_plan(void *argument) {
    const Solver *solver = argument;
    if (solver->fft_plan.handle)
        solver->fft.destroy(solver->fft_plan.handle);
}

static Status initialize_library(Solver *solver, Owner *owner) {
    const int sizes[] = {solver->size.x, solver->size.y, solver->size.z};
    if (!solver->fft.create)
        return status_fail(STATUS_UNSUPPORTED, "a mesh of %d x %d x %d needs an FFT library", sizes[0],
                           sizes[1], sizes[2]);
    TRY(owner_add(owner, solver, release_plan));
    TRY(solver->fft.create(solver->fft.provider, sizes, &solver->fft_plan));
    solver->potential = solver->fft_plan.real;
    solver->spectrum = solver->fft_plan.spectrum;
    TRY(device_buffer_check(&solver->potential, config_real(solver->config, 1), point_count(solver->size)));
    TRY(device_buffer_check(&solver->spectrum, config_real(solver->config, 2), mode_count(solver)));
    const KernelName kernels[] = {{"take_sources", &solver->before}, {"solve", &solver->solve}, {0}};
    ProgramText text;
    TRY(program_start(&text, solver->config));
    return own_program(owner, &text, &nonbonded_mesh_library_cl, kernels, &solver->program);
}

Status solver_initialize(Solver *solver, Owner *owner, const KernelConfig *config, MeshSize size,
                         const FftProvider *fft) {
    const TransformPlan plan = transform_plan(config, size);
    *solver = (Solver){.config = config, .size = size, .plan = plan, .fft = *fft};
    const DeviceType source_sum = {config->tuning.sums == SUMS_INTEGER ? DEVICE_INT64 : DEVICE_FLOAT, 1};
    const size_t solving_threads = plan.is_library ? solve_blocks(solver) * MESH_BLOCK
                                                   : (size_t)plan.groups.blocks * (size_t)plan.groups.threads;
    TRY(own_buffer(owner, config, source_sum, point_count(size), &solver->sources));
    TRY(own_buffer(owner, config, config_real(config, 1), mode_count(solver), &solver->influence));
    TRY(own_buffer(owner, config, config_mixed(config), solving_threads, &solver->energies));
    return plan.is_library ? initialize_library(solver, owner) : initialize_transform(solver, owner);
}

static Status run_transform(const Solver *solver, Chain *chain, float unit, bool energy) {
    const Phase slabs = solver->plan.slabs, groups = solver->plan.groups;
    const Phase phases[] = {solver->plan.is_one_launch && groups.blocks > slabs.blocks ? groups : slabs,
                            groups, slabs};
    DeviceKernel *const kernels[] = {solver->before, solver->solve, solver->after};
    for (int i = 0; i < 3 && kernels[i]; i++)
        TRY(LAUNCH(chain, kernels[i], (size_t)phases[i].blocks, phases[i].threads, TRANSFORM_ARGUMENTS));
    return STATUS_OK;
}

static Status transform_forward(const void *argument, DeviceStream *stream) {
    const Solver *solver = argument;
    return solver->fft.execute(solver->fft_plan.handle, true, stream);
}

static Status transform_back(const void *argument, DeviceStream *stream) {
    const Solver *solver = argument;
    return solver->fft.execute(solver->fft_plan.handle, false, stream);
}

static Status run_library(const Solver *solver, Chain *chain, float unit, bool energy) {
    TRY(LAUNCH(chain, solver->before, solve_blocks(solver), MESH_BLOCK, TAKE_SOURCES_ARGUMENTS));
    TRY(chain_call(chain, transform_forward, solver));
    TRY(LAUNCH(chain, solver->solve, solve_blocks(solver), MESH_BLOCK, SOLVE_ARGUMENTS));
    return chain_call(chain, transform_back, solver);
}

Status solver_run(const Solver *solver, Chain *chain, float unit, bool energy) {
    return solver->plan.is_library ? run_library(solver, chain, unit, energy)
                                   : run_transform(solver, chain, unit, energy);
}
