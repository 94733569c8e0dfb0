#include "bias/biases.h"

#include "base/memory.h"
#include "bias/arguments.h"
#include "bias/tasks.h"
#include "bonded/outputs.h"
#include "kernel/owned.h"
#include "runtime/module.h"

#include <stdlib.h>
#include <string.h>

extern const KernelFile bias_term_cl, bias_biases_cl;

struct Biases {
    Module module; // its task is a mask of force groups
    Owner owner;
    BiasTasks *tasks;
    DeviceBuffer lists[DEVICE_LISTS], constants, box_rows;
    DeviceBuffer centres, gradients, partials; // which the kernels pass on
    DeviceProgram *program;
    DeviceKernel *measure_groups, *sum_terms, *apply_biases;
};

static Status add_unsorted(Module *module, Chain *chain) {
    const Biases *biases = (Biases *)module;
    const Runtime *runtime = module->runtime;
    const OpenMMBuffers *openmm = &runtime->buffers;
    const DeviceBuffer sums = runtime_unsorted_sums(runtime);
    const int outputs = outputs_of(&runtime->evaluation, &sums);
    if (module->task == 0 || outputs == 0)
        return STATUS_OK;
    const size_t groups = biases->lists[GROUP_TASKS].size, terms = biases->lists[TERM_TASKS].size;
    if (groups > 0)
        TRY(LAUNCH(chain, biases->measure_groups, groups, GROUP_BLOCK, GROUP_ARGUMENTS));
    if (terms > 0)
        TRY(LAUNCH(chain, biases->sum_terms, terms, BIAS_BLOCK, TERM_ARGUMENTS));
    return LAUNCH(chain, biases->apply_biases, biases->lists[BIAS_TASKS].size, BIAS_BLOCK, BIAS_ARGUMENTS);
}

static const ModuleMethods METHODS = {.add_unsorted = add_unsorted};

Status biases_create(Runtime *runtime, const DeviceBuffer *box_rows, Biases **biases) {
    TRY(ALLOCATE(*biases, 1));
    **biases = (Biases){.module = {.methods = &METHODS}, .box_rows = *box_rows};
    const Status status = runtime_add(runtime, &(*biases)->module);
    if (status != STATUS_OK) {
        biases_destroy(*biases);
        *biases = NULL;
    }
    return status;
}

static void destroy_tasks(BiasTasks *tasks) {
    if (tasks)
        owner_release(&tasks->owner);
    free(tasks);
}

void biases_destroy(Biases *biases) {
    if (!biases)
        return;
    runtime_remove(&biases->module);
    destroy_tasks(biases->tasks);
    owner_release(&biases->owner);
    free(biases);
}

static Status resize(Biases *biases, DeviceBuffer *buffer, DeviceType type, size_t size) {
    if (buffer->size == size)
        return STATUS_OK;
    runtime_retire_plans(biases->module.runtime);
    return own_buffer(&biases->owner, &biases->module.runtime->config, type, size, buffer);
}

static Status send_reals(Biases *biases, DeviceBuffer *buffer, DeviceType type, size_t count,
                         const void *doubles) {
    TRY(resize(biases, buffer, type, count));
    return count > 0 ? upload_reals(buffer, biases->module.runtime->config.stream, 0, count, doubles)
                     : STATUS_OK;
}

static Status send_list(Biases *biases, BiasList which, const List *list) {
    const KernelConfig *config = &biases->module.runtime->config;
    DeviceBuffer *buffer = &biases->lists[which];
    if (which < SOURCES)
        return send_reals(biases, buffer, config_real(config, (int)(list->item_bytes / sizeof(double))),
                          list->count, list->items);
    TRY(resize(biases, buffer, (DeviceType){DEVICE_INT32, (int)(list->item_bytes / sizeof(int))},
               list->count));
    return list->count > 0 && which != SOURCES ? config_upload(config, buffer, list->items) : STATUS_OK;
}

static bool is_same(const BiasTasks *old, const BiasTasks *fresh, BiasList which) {
    const List *list = &fresh->lists[which];
    return old && old->lists[which].count == list->count &&
           (list->count == 0 ||
            memcmp(old->lists[which].items, list->items, list->count * list->item_bytes) == 0);
}

static void write_switch(ProgramText *text, const char *head, const List *cases) {
    program_append(text, head);
    program_append(text, ", int formula, GLOBAL const precise *constants, GLOBAL const real *tables) {\n"
                         "switch (formula) {\n");
    program_append(text, cases->items);
    program_append(text, "default: return 0;\n}\n}\n");
}

static Status compile(Biases *biases, const BiasTasks *tasks) {
    Runtime *runtime = biases->module.runtime;
    runtime_retire_plans(runtime);
    KernelConfig boxless = runtime->config; // so that more Systems share a program
    boxless.is_periodic = false;
    ProgramText text;
    TRY(program_start(&text, &boxless));
    program_include(&text, &bias_term_cl);
    write_switch(&text, "FUNCTION real compute_term(Term term", &tasks->lists[TERM_CASES]);
    write_switch(&text, "FUNCTION precise compute_bias(LOCAL const precise *values, LOCAL precise *slopes",
                 &tasks->lists[BIAS_CASES]);
    const KernelName kernels[] = {{"measure_groups", &biases->measure_groups},
                                  {"sum_terms", &biases->sum_terms},
                                  {"apply_biases", &biases->apply_biases},
                                  {0}};
    return own_program(&biases->owner, &text, &bias_biases_cl, kernels, &biases->program);
}

// Only what differs from `old`, which may be NULL.
static Status send_tasks(Biases *biases, const BiasTasks *old, const BiasTasks *tasks) {
    const KernelConfig *config = &biases->module.runtime->config;
    if (!is_same(old, tasks, TERM_CASES) || !is_same(old, tasks, BIAS_CASES))
        TRY(compile(biases, tasks));
    for (BiasList which = 0; which < DEVICE_LISTS; which++)
        if (!is_same(old, tasks, which))
            TRY(send_list(biases, which, &tasks->lists[which]));
    TRY(resize(biases, &biases->centres, config_real(config, 4), tasks->lists[GROUP_TASKS].count));
    TRY(resize(biases, &biases->gradients, config_real(config, 4), tasks->lists[SOURCES].count));
    return resize(biases, &biases->partials, config_real(config, 1), (size_t)tasks->partial_count);
}

// After a failure the device may have any mix of old and new, so the next call sends all.
Status biases_set(Biases *biases, const Bias *all, size_t count) {
    if (count > biases->module.runtime->buffers.energy.size)
        return status_fail(STATUS_LIMIT, "the energy buffer has no place for each of %zu biases", count);
    BiasTasks *tasks = NULL;
    TRY(ALLOCATE(tasks, 1));
    Status status = bias_tasks_make(tasks, all, count);
    if (status == STATUS_OK)
        status = send_tasks(biases, biases->tasks, tasks);
    destroy_tasks(biases->tasks);
    biases->tasks = status == STATUS_OK ? tasks : NULL;
    if (status != STATUS_OK)
        destroy_tasks(tasks);
    return status;
}

Status biases_place(Biases *biases, const int *particles) {
    Runtime *runtime = biases->module.runtime;
    const List *list = &biases->tasks->lists[SOURCES];
    if (list->count == 0)
        return STATUS_OK;
    int *sources = NULL, last_atom = 0;
    TRY(ALLOCATE(sources, list->count + (size_t)runtime->setup.atom_count));
    int *atoms = sources + list->count;
    for (int atom = 0; atom < runtime->setup.atom_count; atom++)
        atoms[particles[atom]] = atom;
    for (size_t i = 0; i < list->count; i++) {
        const int source = ((const int *)list->items)[i];
        sources[i] = source < 0 ? source : atoms[source];
        last_atom = sources[i] > last_atom ? sources[i] : last_atom;
    }
    const Status status = config_upload(&runtime->config, &biases->lists[SOURCES], sources);
    free(sources);
    TRY(status);
    return runtime_reserve_unsorted_sums(runtime, (size_t)last_atom + 1);
}

Status biases_set_constants(Biases *biases, const double *constants, size_t count) {
    return send_reals(biases, &biases->constants, config_precise(&biases->module.runtime->config), count,
                      constants);
}

void biases_select(Biases *biases, unsigned force_groups) {
    biases->module.task = force_groups;
}

Status biases_read_variable(const Biases *biases, size_t variable, double *value) {
    const int *starts = (const int *)biases->tasks->lists[PARTIAL_STARTS].items;
    double *partials = NULL;
    TRY(ALLOCATE(partials, biases->partials.size));
    const Status status = download_reals(&biases->partials, biases->module.runtime->config.stream, partials);
    *value = 0;
    for (int i = starts[variable]; i < starts[variable + 1]; i++)
        *value += partials[i];
    free(partials);
    return status;
}
