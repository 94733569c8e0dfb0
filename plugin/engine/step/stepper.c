#include "step/stepper.h"

#include "base/memory.h"
#include "runtime/module.h"
#include "step/arguments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const KernelFile step_totals_cl;

static Status initialize(Stepper *stepper) {
    const KernelConfig *config = &stepper->config;
    Owner *owner = &stepper->owner;
    TRY(own_buffer(owner, config, config_precise(config), SCALAR_COUNT, &stepper->scalars));
    TRY(own_buffer(owner, config, config_mixed(config), blocks_to_sum(stepper->openmm.energy.size),
                   &stepper->partial_energies));
    TRY(own_pinned(owner, config, SCALAR_COUNT * sizeof(double), &stepper->arrived));
    stepper->mirror = device_pinned_map(&stepper->arrived, stepper->scalars.type);
    return STATUS_OK;
}

Status stepper_create(Runtime *runtime, const OpenMMState *openmm, Stepper **stepper) {
    TRY(ALLOCATE(*stepper, 1));
    **stepper = (Stepper){.runtime = runtime, .config = runtime->config, .openmm = *openmm};
    (*stepper)->config.is_periodic = true; // an argument says if not, so that all Systems share the kernels
    const Status status = initialize(*stepper);
    if (status != STATUS_OK) {
        stepper_destroy(*stepper);
        *stepper = NULL;
    }
    return status;
}

void stepper_destroy(Stepper *stepper) {
    if (!stepper)
        return;
    runtime_retire_plans(stepper->runtime);
    owner_release(&stepper->owner);
    free(stepper);
}

Status stepper_compile(Stepper *stepper) {
    if (stepper->program)
        return STATUS_OK;
    ProgramText text;
    TRY(program_start(&text, &stepper->config));
    const KernelName kernels[] = {
        {"sum_blocks", &stepper->sum_blocks},     {"sum_to_scalar", &stepper->sum_to_scalar},
        {"sum_momentum", &stepper->sum_momentum}, {"turn_scan", &stepper->turn_scan},
        {"set_values", &stepper->set_values},     {0}};
    return own_program(&stepper->owner, &text, &step_totals_cl, kernels, &stepper->program);
}

Status stepper_add_sum(Stepper *stepper, const DeviceBuffer *partial_sums, int scalar, Chain *chain) {
    if (scalar < 0 || scalar >= SCALAR_COUNT)
        return status_fail(STATUS_LIMIT, "a step has no scalar %d", scalar);
    TRY(stepper_compile(stepper));
    return LAUNCH(chain, stepper->sum_to_scalar, 1, TOTAL_BLOCK, SCALAR_SUM_ARGUMENTS);
}

static Status add_column_sum(Stepper *stepper, const DeviceBuffer *values, int columns, int column,
                             int scalar, Chain *chain) {
    TRY(stepper_compile(stepper));
    TRY(LAUNCH(chain, stepper->sum_blocks, stepper->partial_energies.size, TOTAL_BLOCK, BLOCK_SUM_ARGUMENTS));
    return stepper_add_sum(stepper, &stepper->partial_energies, scalar, chain);
}

Status stepper_add_energy_sum(Stepper *stepper, int scalar, Chain *chain) {
    return add_column_sum(stepper, &stepper->openmm.energy, 1, 0, scalar, chain);
}

Status stepper_sum_derivative(Stepper *stepper, int column, int scalar) {
    const OpenMMBuffers *buffers = &stepper->runtime->buffers;
    if (buffers->derivatives.size > buffers->energy.size * (size_t)buffers->derivative_columns)
        return status_fail(STATUS_LIMIT, "OpenMM has more rows of derivatives than of energies");
    Chain now = chain_now(&stepper->config, stepper->config.stream);
    return add_column_sum(stepper, &buffers->derivatives, buffers->derivative_columns, column, scalar, &now);
}

Status stepper_set_values(Stepper *stepper, const DeviceBuffer *buffer, const double *values) {
    const KernelConfig *config = &stepper->config;
    if (buffer->size > CARRIED_VALUES)
        return upload_reals(buffer, config->stream, 0, buffer->size, values);
    double items[CARRIED_VALUES] = {0};
    memcpy(items, values, buffer->size * sizeof *values);
    if (buffer->type.scalar == DEVICE_FLOAT)
        narrow_in_place(items, CARRIED_VALUES);
    const DeviceArgument carried = {.value = items,
                                    .bytes = CARRIED_VALUES * device_type_bytes(buffer->type)};
    Chain now = chain_now(config, config->stream);
    TRY(stepper_compile(stepper));
    return LAUNCH(&now, stepper->set_values, 1, CARRIED_VALUES, SET_VALUES_ARGUMENTS);
}

static Status send(const void *argument, DeviceStream *stream) {
    const Stepper *stepper = argument;
    const DeviceCopy copy = {
        .stream = stream, .type = stepper->scalars.type, .count = SCALAR_COUNT, .asynchronous = true};
    return device_copy_from(&stepper->scalars, stepper->arrived.data, copy);
}

Status stepper_add_send(Stepper *stepper, Chain *chain) {
    return stepper->mirror.size > 0 ? STATUS_OK : chain_call(chain, send, stepper);
}

Status stepper_check_positions(const Stepper *stepper, bool *are_finite) {
    const DeviceBuffer *positions = &stepper->openmm.positions;
    double(*rows)[4] = NULL;
    TRY(ALLOCATE(rows, positions->size));
    const Status status = download_reals(positions, stepper->config.stream, *rows);
    *are_finite = true;
    for (int atom = 0; atom < stepper->runtime->setup.atom_count; atom++)
        *are_finite &= isfinite(rows[atom][0] + rows[atom][1] + rows[atom][2]) != 0;
    free(rows);
    return status;
}

double stepper_peek(const Stepper *stepper, int scalar) {
    const volatile float *floats = stepper->arrived.data;
    const volatile double *doubles = stepper->arrived.data;
    return stepper->scalars.type.scalar == DEVICE_FLOAT ? floats[scalar] : doubles[scalar];
}

Status stepper_receive(const Stepper *stepper, int scalar, double *value) {
    TRY(device_stream_synchronize(stepper->config.stream));
    *value = stepper_peek(stepper, scalar);
    return STATUS_OK;
}
