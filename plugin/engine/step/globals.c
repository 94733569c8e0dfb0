#include "step/globals.h"

#include "base/memory.h"
#include "kernel/owned.h"
#include "kernel/stages.h"
#include "step/arguments.h"

#include <stdlib.h>
#include <string.h>

extern const KernelFile kernel_expression_cl, step_globals_cl;

_Static_assert(SCALAR_COUNT <= 32, "a mask has a bit for each");

// Which copy is up to date, once all orders are carried out.
typedef enum Place { ON_HOST, ON_BOTH, ON_DEVICE } Place;

// As in globals.cl.
typedef struct Order {
    int action, index;
    union {
        double value;
        uint64_t bits;
    };
} Order;

struct Globals {
    Owner owner;
    int count;
    double *values;
    Place *places;
    Order orders[MOST_ORDERS];
    int order_count;
    uint32_t read_scalars; // a bit for each that an order reads

    Stepper *stepper;
    const DeviceBuffer *tables;
    DeviceBuffer on_device;
    DevicePinned arrived;
    DeviceProgram *program;
    DeviceKernel *kernel;
};

static Status initialize(Globals *globals) {
    TRY(OWN_ARRAY(&globals->owner, globals->values, globals->count));
    return OWN_ARRAY(&globals->owner, globals->places, globals->count);
}

Status globals_create(int count, Globals **globals) {
    TRY(ALLOCATE(*globals, 1));
    (*globals)->count = count;
    const Status status = initialize(*globals);
    if (status != STATUS_OK) {
        globals_destroy(*globals);
        *globals = NULL;
    }
    return status;
}

void globals_destroy(Globals *globals) {
    if (!globals)
        return;
    if (globals->stepper)
        (void)device_stream_synchronize(globals->stepper->config.stream);
    owner_release(&globals->owner);
    free(globals);
}

Status globals_attach(Globals *globals, Stepper *stepper, const char *code, const DeviceBuffer *tables) {
    const KernelConfig *config = &stepper->config;
    const size_t count = (size_t)globals->count;
    globals->stepper = stepper;
    globals->tables = tables;
    TRY(own_buffer(&globals->owner, config, config_precise(config), count, &globals->on_device));
    TRY(own_pinned(&globals->owner, config, count * sizeof(double), &globals->arrived));
    ProgramText text;
    TRY(program_start(&text, config));
    define_int(&text, "GLOBAL_COUNT", globals->count);
    program_include(&text, &kernel_expression_cl);
    program_append(&text, code);
    const KernelName kernels[] = {{"follow_orders", &globals->kernel}, {0}};
    return own_program(&globals->owner, &text, &step_globals_cl, kernels, &globals->program);
}

static Status launch(Globals *globals, const DeviceBuffer *values, const DeviceBuffer *mirror) {
    const Stepper *stepper = globals->stepper;
    const DeviceArgument orders = {.value = globals->orders, .bytes = sizeof globals->orders};
    Chain now = chain_now(&stepper->config, stepper->config.stream);
    TRY(LAUNCH(&now, globals->kernel, 1, TOTAL_BLOCK, ORDERS_ARGUMENTS));
    globals->order_count = 0;
    globals->read_scalars = 0;
    return STATUS_OK;
}

static const DeviceBuffer NONE = {0};

static Status add_order(Globals *globals, int action, int index, double value) {
    if (globals->order_count == MOST_ORDERS)
        TRY(launch(globals, &NONE, &NONE));
    globals->orders[globals->order_count++] = (Order){action, index, {value}};
    return STATUS_OK;
}

static Status send(Globals *globals, int variable) {
    if (globals->places[variable] != ON_HOST)
        return STATUS_OK;
    TRY(add_order(globals, ORDER_SET, variable, globals->values[variable]));
    globals->places[variable] = ON_BOTH;
    return STATUS_OK;
}

void globals_set(Globals *globals, int variable, double value) {
    const bool is_same = (Order){.value = value}.bits == (Order){.value = globals->values[variable]}.bits;
    if (!is_same || globals->places[variable] == ON_DEVICE)
        globals->places[variable] = ON_HOST;
    globals->values[variable] = value;
}

const double *globals_on_host(const Globals *globals) {
    return globals->values;
}

static bool needs_device(const Globals *globals, const GlobalRoutine *reader) {
    for (int i = 0; i < (reader ? reader->input_count : globals->count); i++)
        if (globals->places[reader ? reader->inputs[i] : i] == ON_DEVICE)
            return true;
    return false;
}

Status globals_fetch(Globals *globals, const GlobalRoutine *reader) {
    if (!needs_device(globals, reader))
        return STATUS_OK;
    const DeviceBuffer *all = &globals->on_device, mirror = device_pinned_map(&globals->arrived, all->type);
    DeviceStream *stream = globals->stepper->config.stream;
    TRY(launch(globals, &NONE, &mirror));
    TRY(mirror.size > 0 ? device_stream_synchronize(stream)
                        : download_reals(all, stream, globals->arrived.data));
    for (int variable = 0; variable < globals->count; variable++)
        if (globals->places[variable] == ON_DEVICE) {
            globals->values[variable] = ((const double *)globals->arrived.data)[variable];
            globals->places[variable] = ON_BOTH;
        }
    return STATUS_OK;
}

Status globals_add_scalar(Globals *globals, int variable, int scalar) {
    TRY(send(globals, variable));
    TRY(add_order(globals, FIRST_ORDER_TO_ADD + scalar, variable, 0));
    globals->places[variable] = ON_DEVICE;
    globals->read_scalars |= 1U << scalar;
    return STATUS_OK;
}

Status globals_take_scalars(Globals *globals, uint32_t scalars) {
    return globals->read_scalars & scalars ? launch(globals, &NONE, &NONE) : STATUS_OK;
}

static Status add_routine(Globals *globals, const GlobalRoutine *routine) {
    for (int i = 0; i < routine->input_count; i++)
        TRY(send(globals, routine->inputs[i]));
    return add_order(globals, ORDER_RUN, routine->number, 0);
}

Status globals_compute(Globals *globals, const GlobalRoutine *routine, int variable) {
    TRY(add_routine(globals, routine));
    globals->places[variable] = ON_DEVICE;
    return STATUS_OK;
}

Status globals_fill(Globals *globals, const GlobalRoutine *routine, const DeviceBuffer *values) {
    TRY(add_routine(globals, routine));
    return launch(globals, values, &NONE);
}
