#include "step/move.h"

#include "base/memory.h"
#include "kernel/program.h"
#include "kernel/stages.h"
#include "step/arguments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const KernelFile step_move_cl, step_standard_moves_cl;

const MoveCode LANGEVIN_MIDDLE_MOVE = {"langevin_middle", .value_count = 5, .draws = 1, .reads_forces = true,
                                       .changes_velocities = true};
const MoveCode VERLET_MOVE = {"verlet", .value_count = 3, .reads_forces = true, .changes_velocities = true};
const MoveCode KINETIC_ENERGY_MOVE = {"kinetic_energy", .sums = true};
const MoveCode LATER_KINETIC_ENERGY_MOVE = {"later_kinetic_energy", .value_count = 1, .reads_forces = true,
                                            .sums = true};

struct Move {
    Stepper *stepper;
    DeviceProgram *program;
    DeviceKernel *kernel;
    bool sums;
    DeviceBuffer values;
    double sent[]; // what that buffer holds
};

// A step from an error of 1e-5 leaves about 1e-10, which is all that floats can tell in any case.
double constraint_threshold(Precision precision, double tolerance) {
    const double usual = 1e-5, least = 1e-10;
    return precision == PRECISION_SINGLE ? usual : fmax(least, fmin(usual, 1e3 * tolerance));
}

static Status initialize(Move *move, const MoveCode *code) {
    const KernelConfig *config = &move->stepper->config;
    TRY(config_allocate(config, config_mixed(config), (size_t)code->value_count, &move->values));
    ProgramText text;
    TRY(program_start(&text, config));
    define_int(&text, "BUNDLE_ATOMS", move->stepper->most_bundle_atoms);
    define_int(&text, "HAS_SITES", move->stepper->sites.size > 0);
    define_int(&text, "IS_GENERATED", code->text != NULL);
    define_int(&text, "DRAWS", code->draws > 0);
    define_int(&text, "READS_FORCES", code->reads_forces);
    define_int(&text, "CHANGES_VELOCITIES", code->changes_velocities);
    define_int(&text, "SUMS", code->sums);
    program_include(&text, &step_standard_moves_cl);
    program_append(&text, code->text ? code->text : "");
    program_append(&text, "\n#define MOVE ");
    program_append(&text, code->function);
    program_append(&text, "\n");
    const KernelName kernels[] = {{"run_move", &move->kernel}, {0}};
    return program_compile(&text, &step_move_cl, kernels, &move->program);
}

Status move_create(Stepper *stepper, const MoveCode *code, Move **move) {
    TRY(memory_allocate(move, 1, sizeof **move + (size_t)code->value_count * sizeof(double)));
    (*move)->stepper = stepper;
    (*move)->sums = code->sums;
    const Status status = initialize(*move, code);
    if (status != STATUS_OK) {
        move_destroy(*move);
        *move = NULL;
    }
    return status;
}

void move_destroy(Move *move) {
    if (!move)
        return;
    (void)device_stream_synchronize(move->stepper->config.stream);
    device_buffer_free(&move->values);
    device_program_destroy(move->program);
    free(move);
}

Status move_set_values(Move *move, const double *values) {
    const size_t count = move->values.size;
    if (count == 0 || memcmp(move->sent, values, count * sizeof *values) == 0)
        return STATUS_OK;
    TRY(upload_reals(&move->values, move->stepper->config.stream, 0, count, values));
    memcpy(move->sent, values, count * sizeof *values);
    return STATUS_OK;
}

Status move_send_sums(const Move *move, DeviceStream *stream) {
    return move->sums ? partial_sums_send(&move->stepper->sums, stream) : STATUS_OK;
}

Status move_add(const MoveRequest *request, const EngineForces *engine, Chain *chain) {
    const Move *move = request->move;
    const Stepper *stepper = move->stepper;
    const HostState *host = &stepper->host;
    return LAUNCH(chain, move->kernel, stepper->groups, MOVE_GROUP, MOVE_ARGUMENTS);
}

Status move_run(const MoveRequest *request) {
    Stepper *stepper = request->move->stepper;
    Chain now = chain_now(&stepper->config, stepper->config.stream);
    if (request->flags & REMOVES_DRIFT)
        TRY(stepper_add_momentum(stepper, &now));
    TRY(move_add(request, &(EngineForces){0}, &now));
    return move_send_sums(request->move, now.stream);
}
