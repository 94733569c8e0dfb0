#include "formula/formula.h"

#include "base/memory.h"
#include "formula/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const KernelFile formula_term_cl;

static double *parameters_of(const Formula *formula, int particle) {
    return formula->parameters + (size_t)particle * 4 * (size_t)ROWS_FOR(formula->parameter_count);
}

// Returns whether that changed any bit.
static bool overwrite(double *numbers, const double *fresh, int count) {
    const size_t bytes = (size_t)count * sizeof *numbers;
    if (count == 0 || memcmp((const char *)numbers, fresh, bytes) == 0)
        return false;
    memcpy(numbers, fresh, bytes);
    return true;
}

void formula_set_particle(Formula *formula, int particle, const double *parameters, bool is_inert) {
    double *own = parameters_of(formula, particle);
    const int old_flags = (int)own[formula->parameter_count];
    const int flags = (old_flags & FLAG_MEMBER) | (is_inert ? 0 : FLAG_ACTS);
    own[formula->parameter_count] = flags;
    formula->acting_count += ((flags & FLAG_ACTS) != 0) - ((old_flags & FLAG_ACTS) != 0);
    if (overwrite(own, parameters, formula->parameter_count) || flags != old_flags)
        index_set_add(&formula->changed, particle);
    // A list files each atom by whether it acts.
    formula->module.runtime->needs_sort |= flags != old_flags && !formula->has_members;
}

void formula_set_globals(Formula *formula, const double *globals) {
    formula->globals_changed |= overwrite(formula->globals, globals, formula->global_count);
}

Status formula_set_tables(Formula *formula, const double *values, size_t count) {
    Runtime *runtime = formula->module.runtime;
    DeviceTable fresh = {0};
    if (count > 0) {
        double *copy = NULL;
        TRY(memory_duplicate(&copy, values, count, sizeof *values));
        const Status status = config_create_table(&runtime->config, 1, count, copy, &fresh);
        free(copy);
        TRY(status);
    }
    device_table_destroy(&formula->tables);
    formula->tables = fresh;
    runtime_forget_plans(runtime);
    return STATUS_OK;
}

static Status write_rows(Runtime *runtime, const DeviceBuffer *table, int place, const double *numbers,
                         int rows) {
    for (int row = 0; row < rows; row++)
        TRY(row_scatter_write(&runtime->scatter, table, place * rows + row, numbers + 4 * (size_t)row));
    return STATUS_OK;
}

static Status prepare(Module *module) {
    Formula *formula = (Formula *)module;
    Runtime *runtime = module->runtime;
    const bool writes_all = formula->order_version != runtime->order.version;
    const int count = writes_all ? runtime->atoms.count : formula->changed.count;
    if (count == 0 && !formula->globals_changed)
        return STATUS_OK;
    TRY(runtime_begin_rows(runtime));
    for (int i = 0; i < count; i++) {
        const int particle = writes_all ? i : formula->changed.items[i];
        TRY(write_rows(runtime, &formula->rows, runtime->order.places[particle],
                       parameters_of(formula, particle), ROWS_FOR(formula->parameter_count)));
    }
    if (formula->globals_changed)
        TRY(write_rows(runtime, &formula->device_globals, 0, formula->globals,
                       ROWS_FOR(formula->global_count)));
    TRY(row_scatter_end(&runtime->scatter));
    index_set_clear(&formula->changed);
    formula->globals_changed = false;
    formula->order_version = runtime->order.version;
    return STATUS_OK;
}

static const ModuleMethods METHODS = {.prepare = prepare};

Status formula_initialize(Formula *formula, Runtime *runtime, const CustomSpec *spec) {
    const KernelConfig *config = &runtime->config;
    const int count = runtime->atoms.count;
    const size_t rows = (size_t)count * (size_t)ROWS_FOR(spec->parameter_count);
    const size_t global_rows = (size_t)ROWS_FOR(spec->global_count);
    if (rows > INT32_MAX)
        return status_fail(STATUS_LIMIT, "%d particles can't have %d parameters each", count,
                           spec->parameter_count);
    *formula = (Formula){.module = {.methods = &METHODS},
                         .parameter_count = spec->parameter_count,
                         .value_count = spec->value_count,
                         .global_count = spec->global_count,
                         .derivative_count = spec->derivative_count,
                         .cutoff = spec->cutoff > 0 ? fmin(spec->cutoff, NO_CUTOFF) : NO_CUTOFF,
                         .has_members = spec->member_count > 0,
                         .acting_count = count,
                         .order_version = -1};
    TRY(OWN_COPY(&formula->owner, formula->source, spec->source, strlen(spec->source) + 1));
    TRY(OWN_COPY(&formula->owner, formula->derivative_columns, spec->derivative_columns,
                 spec->derivative_count));
    TRY(OWN_ARRAY(&formula->owner, formula->parameters, 4 * rows));
    TRY(OWN_ARRAY(&formula->owner, formula->globals, 4 * global_rows));
    for (int particle = 0; particle < count; particle++)
        parameters_of(formula, particle)[spec->parameter_count] = FLAG_ACTS;
    for (int i = 0; i < spec->member_count; i++)
        parameters_of(formula, spec->members[i])[spec->parameter_count] = FLAG_ACTS | FLAG_MEMBER;
    TRY(index_set_initialize(&formula->changed, &formula->owner, count));
    TRY(exclusions_initialize(&formula->exclusions, &formula->owner, &runtime->atoms, spec->exclusion_starts,
                              spec->exclusions));
    TRY(own_buffer(&formula->owner, config, config_real(config, 4), rows, &formula->rows));
    TRY(own_buffer(&formula->owner, config, config_real(config, 4), global_rows, &formula->device_globals));
    return runtime_add(runtime, &formula->module);
}

void formula_release(Formula *formula) {
    runtime_remove(&formula->module);
    device_table_destroy(&formula->tables);
    owner_release(&formula->owner);
}

void formula_write(const Formula *formula, ProgramText *text) {
    define_int(text, "PARAMETER_COUNT", formula->parameter_count);
    define_int(text, "VALUE_COUNT", formula->value_count);
    define_int(text, "GLOBAL_COUNT", formula->global_count);
    define_int(text, "DERIVATIVE_COUNT", formula->derivative_count);
    define_int(text, "HAS_MEMBERS", formula->has_members);
    define_real(text, "OWN_CUTOFF_SQUARED", formula->cutoff * formula->cutoff);
    program_include(text, &formula_term_cl);
    program_append(text, "\n#line 1 \"generated\"\n");
    program_append(text, formula->source);
}
