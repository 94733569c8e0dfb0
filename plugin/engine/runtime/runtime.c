#include "runtime/module.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST_BLOCK = 256 };

// Calls one of the methods, for every module that has it.
#define FOR_MODULES(runtime, method, ...)                                                                    \
    for (Module *module = (runtime)->modules; module; module = module->next)                                 \
        if (module->methods->method)                                                                         \
    TRY(module->methods->method(__VA_ARGS__))

static Status check_device(const RuntimeSetup *setup) {
    const DeviceInfo *device = device_info(setup->context);
    if (!device->has_int64_atomics)
        return status_fail(STATUS_UNSUPPORTED, "%s has no 64-bit atomics", device->name);
    if (!device->has_fp64 && setup->precision != PRECISION_SINGLE)
        return status_fail(STATUS_UNSUPPORTED, "%s has no double precision", device->name);
    if (device->max_block_size < LARGEST_BLOCK)
        return status_fail(STATUS_UNSUPPORTED, "%s has no blocks of %d threads", device->name, LARGEST_BLOCK);
    return STATUS_OK;
}

static Status initialize(Runtime *runtime) {
    const RuntimeSetup *setup = &runtime->setup;
    TRY(check_device(setup));
    TRY(config_choose_tuning(&runtime->config, setup->repeatability));
    TRY(schedule_initialize(&runtime->schedule, &runtime->config));
    TRY(atom_order_initialize(&runtime->order, setup->atom_count));
    TRY(atoms_initialize(&runtime->atoms, &runtime->config, setup->atom_count));
    TRY(row_scatter_initialize(&runtime->scatter, &runtime->atoms));
    return state_readback_initialize(&runtime->readback, &runtime->atoms);
}

Status runtime_create(const RuntimeSetup *setup, Runtime **runtime) {
    TRY(ALLOCATE(*runtime, 1));
    **runtime = (Runtime){
        .setup = *setup,
        .config = {setup->context,
                   setup->stream,
                   setup->precision,
                   setup->is_periodic,
                   setup->domain,
                   setup->other_domains + 1,
                   {0},
                   setup->sharers},
        .needs_grid = true,
    };
    const Status status = initialize(*runtime);
    if (status != STATUS_OK) {
        runtime_destroy(*runtime);
        *runtime = NULL;
    }
    return status;
}

void runtime_destroy(Runtime *runtime) {
    if (!runtime)
        return;
    schedule_release(&runtime->schedule);
    state_readback_release(&runtime->readback);
    row_scatter_release(&runtime->scatter);
    atoms_release(&runtime->atoms);
    atom_order_release(&runtime->order);
    device_buffer_free(&runtime->no_corrections);
    device_buffer_free(&runtime->apart_sums);
    device_buffer_free(&runtime->apart_forces);
    free(runtime->tasks);
    free(runtime);
}

void runtime_forget_plans(Runtime *runtime) {
    runtime->schedule.generation++;
}

static Status come_to_rest(Runtime *runtime) {
    runtime->needs_refit = true;
    runtime->readback.is_pending = false;
    runtime_forget_plans(runtime);
    return schedule_synchronize(&runtime->schedule);
}

Status runtime_add(Runtime *runtime, Module *module) {
    TRY(come_to_rest(runtime));
    Module **link = &runtime->modules;
    int count = 1;
    module->first_counter = STATE_WORDS;
    for (; *link; link = &(*link)->next, count++)
        module->first_counter = (*link)->first_counter + (*link)->counter_count;
    TRY(atoms_extend_state(&runtime->atoms, module->first_counter + module->counter_count));
    unsigned *tasks = NULL;
    TRY(ALLOCATE(tasks, count + 1));
    free(runtime->tasks);
    runtime->tasks = tasks;
    module->runtime = runtime;
    module->next = NULL;
    *link = module;
    return STATUS_OK;
}

void runtime_remove(Module *module) {
    if (!module->runtime)
        return;
    (void)come_to_rest(module->runtime);
    Module **link = &module->runtime->modules;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    module->runtime = NULL;
}

void runtime_atoms_reordered(Runtime *runtime, const int *particles) {
    atom_order_set(&runtime->order, particles);
    runtime->needs_grid = true;
}

Status runtime_set_domains(Runtime *runtime, const int *domains) {
    runtime->needs_sort = true;
    return config_upload(&runtime->config, &runtime->atoms.domains, domains);
}

Status runtime_take_buffers(Runtime *runtime, const OpenMMBuffers *buffers) {
    const KernelConfig *config = &runtime->config;
    Atoms *atoms = &runtime->atoms;
    const size_t count = (size_t)atoms->count;
    const DeviceType correction = {DEVICE_FLOAT, 4};
    const bool is_mixed = config->precision == PRECISION_MIXED;
    if (is_mixed && buffers->corrections.size == 0 && runtime->no_corrections.size == 0)
        TRY(config_allocate(config, correction, count, &runtime->no_corrections));
    runtime->buffers = *buffers;
    atoms->positions = buffers->positions;
    atoms->corrections = buffers->corrections.size > 0 ? buffers->corrections : runtime->no_corrections;
    TRY(device_buffer_check(&atoms->positions, config_real(config, 4), count));
    if (is_mixed)
        TRY(device_buffer_check(&atoms->corrections, correction, count));
    TRY(device_buffer_check(&buffers->forces, (DeviceType){DEVICE_INT64, 1}, 3 * count));
    if (buffers->derivative_columns > 0)
        TRY(device_buffer_check(&buffers->derivatives, config_mixed(config),
                                (size_t)buffers->derivative_columns));
    return device_buffer_check(&buffers->energy, config_mixed(config), 1);
}

Status runtime_download_positions(Runtime *runtime, const OpenMMBuffers *buffers, float **positions) {
    TRY(runtime_take_buffers(runtime, buffers));
    return atoms_download(&runtime->atoms, positions);
}

Status runtime_clear(Runtime *runtime, const DeviceBuffer *partial) {
    return device_buffer_clear(partial, 0, partial->size, runtime->setup.stream);
}

// OpenMM gave up on an evaluation, as when another force threw: its sums must not reach the next one.
static Status discard_evaluation(Runtime *runtime) {
    TRY(schedule_synchronize(&runtime->schedule));
    FOR_MODULES(runtime, clear_sums, module);
    TRY(runtime_clear(runtime, &runtime->atoms.sums));
    TRY(device_buffer_clear(&runtime->atoms.state, 0, STATE_SUPERCLUSTERS, runtime->setup.stream));
    runtime->needs_sort = true;
    runtime->is_launched = false;
    return STATUS_OK;
}

Status runtime_open(Runtime *runtime, const OpenMMBuffers *buffers, const Evaluation *evaluation) {
    for (Module *module = runtime->modules; module; module = module->next)
        module->task = 0;
    if (runtime->is_launched)
        TRY(discard_evaluation(runtime));
    runtime->needs_box |=
        runtime->config.is_periodic && !boxes_are_equal(&evaluation->box, &runtime->evaluation.box);
    runtime->evaluation = *evaluation;
    return runtime_take_buffers(runtime, buffers);
}

// The rare work that waits for the device: a new grid, a larger list, new meshes.
static Status refit(Runtime *runtime) {
    Atoms *atoms = &runtime->atoms;
    TRY(come_to_rest(runtime));
    runtime->needs_sort = true;
    if (runtime->needs_grid) {
        TRY(atoms_fit_grid(atoms, &runtime->evaluation.box));
        runtime->grid_version++;
        runtime->needs_grid = false;
    }
    atoms->least_cutoff = NO_CUTOFF;
    for (const Module *module = runtime->modules; module; module = module->next)
        if (module->cutoff > 0)
            atoms->least_cutoff = fmin(atoms->least_cutoff, module->cutoff);
    FOR_MODULES(runtime, refit, module);
    runtime->needs_refit = false;
    return STATUS_OK;
}

Status runtime_begin_rows(Runtime *runtime) {
    DeviceStream *stream = NULL;
    TRY(schedule_open_early(&runtime->schedule, &stream));
    row_scatter_begin(&runtime->scatter, stream);
    return STATUS_OK;
}

Status runtime_prepare(Runtime *runtime, DeviceStream **stream) {
    if (runtime->needs_grid || runtime->needs_refit)
        TRY(refit(runtime));
    FOR_MODULES(runtime, prepare, module);
    TRY(schedule_open(&runtime->schedule, stream));
    Chain now = chain_now(&runtime->config, *stream);
    if (runtime->needs_box || runtime->needs_sort) {
        TRY(atoms_set_box(&runtime->atoms, &now, &runtime->evaluation.box, runtime->needs_sort));
        runtime->box_version++;
    }
    runtime->needs_box = runtime->needs_sort = false;
    runtime->is_launched = true;
    runtime->is_exported = false;
    FOR_MODULES(runtime, follow_box, module, &now);
    return STATUS_OK;
}

Status runtime_add_stages(Runtime *runtime, Chain *trunk) {
    TRY(atoms_add_stages(&runtime->atoms, trunk));
    FOR_MODULES(runtime, add_stages, module, trunk);
    return STATUS_OK;
}

static Status plan_stages(void *runtime, Chain *trunk) {
    return runtime_add_stages(runtime, trunk);
}

bool runtime_has_task(const Runtime *runtime) {
    for (const Module *module = runtime->modules; module; module = module->next)
        if (module->task != 0)
            return true;
    return false;
}

static Status launch(Runtime *runtime, unsigned step_kind, StageWriter *write, void *argument) {
    size_t count = 1;
    for (const Module *module = runtime->modules; module; module = module->next)
        runtime->tasks[count++] = module->task;
    runtime->tasks[0] =
        (unsigned)runtime->evaluation.forces | (unsigned)runtime->evaluation.energy << 1 | step_kind << 2;
    DeviceStream *stream = NULL;
    TRY(runtime_prepare(runtime, &stream));
    return schedule_run(&runtime->schedule, (PlanKey){runtime->tasks, count}, write, argument);
}

Status runtime_launch(Runtime *runtime) {
    return runtime_has_task(runtime) ? launch(runtime, 0, plan_stages, runtime) : STATUS_OK;
}

bool runtime_is_launched(const Runtime *runtime) {
    return runtime->is_launched;
}

Status runtime_join(Runtime *runtime) {
    return runtime->is_launched ? schedule_join(&runtime->schedule) : STATUS_OK;
}

// Plans for the next evaluation from what the kernels reported.
static Status digest(Runtime *runtime, const uint32_t *state) {
    if (state[STATE_WAS_NOT_FINITE]) {
        runtime->needs_grid = true;
        if (runtime->setup.domain > 0)
            return STATUS_OK; // one report is enough
        return status_fail(STATUS_INVALID, "Particle coordinate is NaN, infinite or beyond %g nm",
                           MAX_COORDINATE);
    }
    for (Module *module = runtime->modules; module; module = module->next)
        if (module->methods->observe)
            module->methods->observe(module, state + module->first_counter);
    return STATUS_OK;
}

Status runtime_inspect(Runtime *runtime) {
    TRY(state_readback_now(&runtime->readback));
    return digest(runtime, runtime->readback.state);
}

Status runtime_export_energy(Runtime *runtime, Chain *openmm, const DeviceBuffer *partial) {
    EnergyExport *batch = &runtime->energy_export;
    if (!runtime->evaluation.energy)
        return STATUS_OK;
    if (batch->count == ENERGY_SOURCES)
        return atoms_export_sums(&runtime->atoms, openmm, whole_buffer(partial), whole_buffer(&batch->to));
    batch->from[batch->count++] = *partial;
    return STATUS_OK;
}

Status runtime_export_derivatives(Runtime *runtime, Chain *openmm, const DeviceBuffer *partial, int count,
                                  const int *columns) {
    const OpenMMBuffers *buffers = &runtime->buffers;
    for (int i = 0; i < count; i++)
        TRY(atoms_export_sums(&runtime->atoms, openmm, (SumColumn){partial, count, i},
                              (SumColumn){&buffers->derivatives, buffers->derivative_columns, columns[i]}));
    return STATUS_OK;
}

static Status export_sums(Runtime *runtime, Chain *openmm) {
    runtime->energy_export = (EnergyExport){.to = runtime->buffers.energy};
    FOR_MODULES(runtime, export_sums, module, openmm);
    return STATUS_OK;
}

static Status export_results(void *argument, Chain *chain) {
    Runtime *runtime = argument;
    TRY(export_sums(runtime, chain));
    return atoms_export_results(&runtime->atoms, chain, &runtime->buffers.forces, &runtime->energy_export);
}

Status runtime_export(Runtime *runtime) {
    if (!runtime->is_launched || runtime->is_exported)
        return STATUS_OK;
    TRY(schedule_close(&runtime->schedule, export_results, runtime));
    runtime->is_exported = true;
    return STATUS_OK;
}

static Status digest_now_and_then(Runtime *runtime) {
    bool is_new = false;
    TRY(state_readback_step(&runtime->readback, &is_new));
    return is_new ? digest(runtime, runtime->readback.state) : STATUS_OK;
}

Status runtime_finish(Runtime *runtime, bool inspect, bool *repeat) {
    *repeat = false;
    if (!runtime->is_launched)
        return STATUS_OK;
    TRY(runtime_export(runtime));
    runtime->is_launched = false;
    const Repeatability repeatability = runtime->setup.repeatability;
    if (!inspect && !runtime->evaluation.energy && repeatability != REPEATS_ALWAYS)
        return digest_now_and_then(runtime);
    TRY(runtime_inspect(runtime));
    // Which clusters found room in a full list is a matter of timing, and it shows in the last bits.
    const uint32_t *state = runtime->readback.state;
    *repeat = repeatability != REPEATS_NOT && state[STATE_OVERFLOW] && runtime->needs_refit;
    return STATUS_OK;
}

bool runtime_can_step(const Runtime *runtime) {
    return runtime->setup.repeatability != REPEATS_ALWAYS && !runtime->schedule.is_timed &&
           runtime->setup.other_domains == 0;
}

typedef struct StepPlan {
    Runtime *runtime;
    const StepStages *stages;
} StepPlan;

// The early stages are listed late, so that they hold nothing up where their track has no stream of its own.
static Status plan_step(void *argument, Chain *trunk) {
    const StepPlan *plan = argument;
    Chain early = chain_branch(trunk, TRACK_EARLY, STAGE_COPIES);
    TRY(runtime_add_stages(plan->runtime, trunk));
    TRY(plan->stages->add_early(plan->stages->argument, &early));
    trunk->joins = true;
    if (plan->runtime->evaluation.energy)
        TRY(export_results(plan->runtime, trunk));
    return plan->stages->add_last(plan->stages->argument, &plan->runtime->atoms, trunk);
}

static Status launch_step(Runtime *runtime, const StepStages *stages) {
    runtime->schedule.is_stepping = true;
    const Status status = launch(runtime, stages->kind, plan_step, &(StepPlan){runtime, stages});
    runtime->schedule.is_stepping = false;
    TRY(status);
    return schedule_join(&runtime->schedule);
}

Status runtime_query(Runtime *runtime, const StepStages *stages) {
    TRY(launch_step(runtime, stages));
    runtime->is_exported = true;
    return STATUS_OK;
}

Status runtime_step(Runtime *runtime, const StepStages *stages) {
    TRY(launch_step(runtime, stages));
    Chain openmm = chain_now(&runtime->config, runtime->setup.stream);
    TRY(export_sums(runtime, &openmm));
    runtime->is_launched = false;
    return digest_now_and_then(runtime);
}

Status runtime_time_stages(Runtime *runtime, bool on) {
    return schedule_set_timed(&runtime->schedule, on);
}

Status runtime_report(Runtime *runtime, EngineReport *report) {
    const Schedule *schedule = &runtime->schedule;
    TRY(state_readback_now(&runtime->readback));
    *report = (EngineReport){
        .list_builds = runtime->readback.state[STATE_BUILDS],
        .list_overflows = runtime->readback.state[STATE_OVERFLOWS],
        .device_bytes = device_allocated_bytes(runtime->setup.context),
        .toolchain = device_toolchain(runtime->setup.context),
        .timed_evaluations = schedule->timed_evaluations,
    };
    for (int kind = 0; kind < STAGE_COUNT && schedule->timed_evaluations > 0; kind++)
        report->stage_microseconds[kind] =
            schedule->total_microseconds[kind] / (double)schedule->timed_evaluations;
    return STATUS_OK;
}
