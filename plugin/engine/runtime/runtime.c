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

Status runtime_check_device(const DeviceContext *context, Precision precision) {
    const DeviceInfo *device = device_info(context);
    if (!device->has_int64_atomics)
        return status_fail(STATUS_UNSUPPORTED, "%s has no 64-bit atomics", device->name);
    if (!device->has_fp64 && precision != PRECISION_SINGLE)
        return status_fail(STATUS_UNSUPPORTED, "%s has no double precision", device->name);
    if (device->max_block_size < LARGEST_BLOCK)
        return status_fail(STATUS_UNSUPPORTED, "%s has no blocks of %d threads", device->name, LARGEST_BLOCK);
    return STATUS_OK;
}

static Status reserve_tasks(Runtime *runtime, int module_count) {
    unsigned *tasks = NULL;
    TRY(ALLOCATE(tasks, 1 + module_count));
    free(runtime->tasks);
    runtime->tasks = tasks;
    return STATUS_OK;
}

static Status initialize(Runtime *runtime) {
    const RuntimeSetup *setup = &runtime->setup;
    TRY(runtime_check_device(setup->context, setup->precision));
    TRY(config_choose_tuning(&runtime->config, setup->atom_count, setup->repeatability));
    TRY(schedule_initialize(&runtime->schedule, &runtime->config));
    TRY(reserve_tasks(runtime, 0));
    if (setup->has_no_pairs)
        return STATUS_OK;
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
    owner_release(&runtime->atoms.owner);
    atom_order_release(&runtime->order);
    owner_release(&runtime->owner);
    free(runtime->tasks);
    free(runtime);
}

const KernelConfig *runtime_config(const Runtime *runtime) {
    return &runtime->config;
}

void runtime_forget_plans(Runtime *runtime) {
    runtime->schedule.generation++;
}

void runtime_retire_plans(Runtime *runtime) {
    (void)schedule_synchronize(&runtime->schedule); // a failure shows at the next call
    runtime_forget_plans(runtime);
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
    if (module->counter_count > 0)
        TRY(atoms_extend_state(&runtime->atoms, module->first_counter + module->counter_count));
    TRY(reserve_tasks(runtime, count));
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
    if (!runtime->setup.has_no_pairs)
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
    const size_t count = (size_t)runtime->setup.atom_count;
    const DeviceType correction = {DEVICE_FLOAT, 4};
    const bool is_mixed = config->precision == PRECISION_MIXED;
    if (is_mixed && buffers->corrections.size == 0 && runtime->no_corrections.size == 0)
        TRY(own_buffer(&runtime->owner, config, correction, count, &runtime->no_corrections));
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
    runtime->awaits_energy = evaluation->energy;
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

bool runtime_has_task(const Runtime *runtime, bool is_sorted) {
    for (const Module *module = runtime->modules; module; module = module->next)
        if (module->task != 0 && !module->methods->add_unsorted == is_sorted)
            return true;
    return false;
}

// None is on the trunk if that has the sort, or if they add to OpenMM's energy, for which they take turns.
static Status add_unsorted_modules(Runtime *runtime, Chain *chain, bool is_trunk) {
    const bool has_trunk =
        runtime->schedule.is_stepping && !runtime->evaluation.energy && !runtime_has_task(runtime, true);
    for (Module *module = runtime->modules; module; module = module->next)
        if (module->methods->add_unsorted && (has_trunk && module->methods->is_long) == is_trunk) {
            chain->kind = STAGE_BONDED;
            TRY(module->methods->add_unsorted(module, chain));
        }
    return STATUS_OK;
}

Status runtime_add_stages(Runtime *runtime, Chain *trunk, bool imports) {
    TRY(add_unsorted_modules(runtime, trunk, true));
    if (!runtime->is_launched)
        return STATUS_OK;
    TRY(atoms_add_stages(&runtime->atoms, trunk, imports));
    FOR_MODULES(runtime, add_stages, module, trunk);
    FOR_MODULES(runtime, add_late_stages, module);
    return STATUS_OK;
}

Status runtime_add_unsorted(Runtime *runtime, Chain *chain) {
    return add_unsorted_modules(runtime, chain, false);
}

Status runtime_reserve_unsorted_sums(Runtime *runtime, size_t atom_count) {
    const KernelConfig *config = &runtime->config;
    if (config->tuning.sums == SUMS_INTEGER || atom_count <= runtime->unsorted_sums.size)
        return STATUS_OK;
    TRY(come_to_rest(runtime));
    return own_buffer(&runtime->owner, config, config_force_sum(config), atom_count, &runtime->unsorted_sums);
}

DeviceBuffer runtime_unsorted_sums(const Runtime *runtime) {
    const bool is_taken =
        runtime->schedule.is_stepping && runtime->evaluation.forces && !runtime->evaluation.energy;
    return is_taken ? runtime->unsorted_sums : (DeviceBuffer){0};
}

static Status open_stream(Runtime *runtime) {
    DeviceStream *stream = NULL;
    runtime->schedule.timed_evaluations += runtime->schedule.is_timed;
    return runtime_has_task(runtime, true) ? runtime_prepare(runtime, &stream)
                                           : schedule_open(&runtime->schedule, &stream);
}

static PlanKey key_of(Runtime *runtime, Bytes step) {
    size_t count = 1;
    for (const Module *module = runtime->modules; module; module = module->next)
        runtime->tasks[count++] = module->task;
    runtime->tasks[0] = (unsigned)runtime->evaluation.forces | (unsigned)runtime->evaluation.energy << 1;
    return (PlanKey){{runtime->tasks, count * sizeof *runtime->tasks}, step};
}

// Nothing of OpenMM's runs beside a timed plan, so that may hold the modules that add to its buffers.
static Status plan_evaluation(void *argument, Chain *trunk) {
    Runtime *runtime = argument;
    TRY(runtime_add_stages(runtime, trunk, true));
    return runtime->schedule.is_timed ? runtime_add_unsorted(runtime, trunk) : STATUS_OK;
}

Status runtime_launch(Runtime *runtime) {
    if (runtime_has_task(runtime, true)) {
        TRY(open_stream(runtime));
        TRY(schedule_run(&runtime->schedule, key_of(runtime, (Bytes){0}), plan_evaluation, runtime));
    }
    Chain openmm = chain_now(&runtime->config, runtime->setup.stream);
    return runtime->is_launched && runtime->schedule.is_timed ? STATUS_OK
                                                              : runtime_add_unsorted(runtime, &openmm);
}

bool runtime_is_launched(const Runtime *runtime) {
    return runtime->is_launched;
}

Status runtime_join(Runtime *runtime) {
    return runtime->is_launched ? schedule_join(&runtime->schedule) : STATUS_OK;
}

// Plans for the next evaluation from what the kernels reported.
static void digest(Runtime *runtime) {
    const uint32_t *state = runtime->readback.state;
    const bool is_finite = !state[STATE_NOT_FINITE];
    runtime->needs_grid |= runtime->is_blown_up && is_finite; // it may have been fitted to the debris
    runtime->is_blown_up = !is_finite;
    for (Module *module = runtime->modules; is_finite && module; module = module->next)
        if (module->methods->observe)
            module->methods->observe(module, state + module->first_counter);
}

Status runtime_inspect(Runtime *runtime) {
    TRY(state_readback_now(&runtime->readback));
    digest(runtime);
    return STATUS_OK;
}

bool runtime_is_blown_up(const Runtime *runtime) {
    return runtime->is_blown_up;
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
    const OpenMMBuffers *buffers = &runtime->buffers;
    runtime->energy_export = (EnergyExport){.to = buffers->energy,
                                            .derivatives = buffers->derivatives,
                                            .derivative_columns = buffers->derivative_columns};
    FOR_MODULES(runtime, export_sums, module, openmm);
    return STATUS_OK;
}

Status runtime_add_export(Runtime *runtime, Chain *chain) {
    if (!runtime->is_launched)
        return STATUS_OK;
    chain->kind = STAGE_COPIES;
    TRY(export_sums(runtime, chain));
    return atoms_export_results(&runtime->atoms, chain, &runtime->buffers.forces, &runtime->energy_export);
}

static Status export_results(void *runtime, Chain *chain) {
    return runtime_add_export(runtime, chain);
}

Status runtime_export(Runtime *runtime) {
    if (!runtime->is_launched || runtime->is_exported)
        return STATUS_OK;
    TRY(schedule_close(&runtime->schedule, export_results, runtime));
    runtime->is_exported = true;
    return STATUS_OK;
}

Status runtime_poll(Runtime *runtime) {
    bool is_new = false;
    TRY(state_readback_poll(&runtime->readback, &is_new));
    if (is_new)
        digest(runtime);
    return STATUS_OK;
}

void runtime_keep_energy(Runtime *runtime) {
    runtime->awaits_energy = false;
}

void runtime_go_aside(Runtime *runtime) {
    runtime->schedule.is_aside = runtime->config.tuning.graphs;
}

Status runtime_come_back(Runtime *runtime) {
    if (!runtime->schedule.is_aside)
        return STATUS_OK;
    runtime->schedule.is_aside = false;
    TRY(runtime->schedule.unjoined ? schedule_join(&runtime->schedule) : STATUS_OK);
    return runtime_poll(runtime);
}

Status runtime_finish(Runtime *runtime, bool inspect, bool *repeat) {
    *repeat = false;
    if (!runtime->is_launched)
        return STATUS_OK;
    TRY(runtime_export(runtime));
    runtime->is_launched = false;
    runtime->readback.evaluations++;
    const Repeatability repeatability = runtime->setup.repeatability;
    if (!inspect && !runtime->awaits_energy && repeatability != REPEATS_ALWAYS)
        return runtime->schedule.is_aside ? STATUS_OK : runtime_poll(runtime);
    TRY(runtime->schedule.is_aside ? schedule_join(&runtime->schedule) : STATUS_OK);
    TRY(runtime_inspect(runtime));
    // Which clusters found room in a full list is a matter of timing, and it shows in the last bits.
    const uint32_t *state = runtime->readback.state;
    *repeat = repeatability != REPEATS_NOT && state[STATE_OVERFLOW] && runtime->needs_refit;
    return STATUS_OK;
}

Status runtime_open_step(Runtime *runtime) {
    runtime->schedule.is_stepping = true;
    const Status status = open_stream(runtime);
    runtime->schedule.is_stepping = false;
    return status;
}

Status runtime_plan_step(Runtime *runtime, Bytes step, StageWriter *write, void *argument, Plan **plan) {
    runtime->schedule.is_stepping = true;
    const Status status = schedule_plan(&runtime->schedule, key_of(runtime, step), write, argument, plan);
    runtime->schedule.is_stepping = false;
    return status;
}

Status runtime_close_step(Runtime *runtime) {
    runtime->is_exported = true;
    if (runtime->evaluation.energy || !runtime->is_launched)
        return STATUS_OK;
    Chain openmm = chain_now(&runtime->config, runtime->setup.stream);
    TRY(export_sums(runtime, &openmm));
    runtime->is_launched = false;
    runtime->readback.evaluations++;
    return STATUS_OK;
}

Status runtime_run_alone(Runtime *runtime, Bytes step, StageWriter *write, void *argument) {
    Chain now = chain_now(&runtime->config, runtime->setup.stream);
    if (!runtime->schedule.is_timed)
        return write(argument, &now);
    TRY(schedule_open(&runtime->schedule, &now.stream));
    return schedule_run(&runtime->schedule, (PlanKey){.step = step}, write, argument);
}

Status runtime_time_stages(Runtime *runtime, bool on) {
    return schedule_set_timed(&runtime->schedule, on);
}

Status runtime_report(Runtime *runtime, EngineReport *report) {
    const Schedule *schedule = &runtime->schedule;
    const bool has_lists = !runtime->setup.has_no_pairs;
    TRY(has_lists ? state_readback_now(&runtime->readback)
                  : device_stream_synchronize(runtime->setup.stream));
    *report = (EngineReport){
        .list_builds = has_lists ? runtime->readback.state[STATE_BUILDS] : 0,
        .list_overflows = has_lists ? runtime->readback.state[STATE_OVERFLOWS] : 0,
        .device_bytes = device_allocated_bytes(runtime->setup.context),
        .toolchain = device_toolchain(runtime->setup.context),
        .timed_evaluations = schedule->timed_evaluations,
    };
    for (int kind = 0; kind < STAGE_COUNT && schedule->timed_evaluations > 0; kind++)
        report->stage_microseconds[kind] =
            schedule->total_microseconds[kind] / (double)schedule->timed_evaluations;
    return STATUS_OK;
}
