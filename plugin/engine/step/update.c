#include "step/update.h"

#include "base/memory.h"
#include "kernel/program.h"
#include "kernel/stages.h"
#include "step/arguments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const KernelFile kernel_expression_cl, step_update_cl, step_integrators_cl;

const UpdateCode LANGEVIN_MIDDLE_UPDATE = {"langevin_middle", .value_count = 5, .draws = 1,
                                           .reads_forces = true, .changes_velocities = true};
const UpdateCode VERLET_UPDATE = {"verlet", .value_count = 3, .reads_forces = true,
                                  .changes_velocities = true};
const UpdateCode KINETIC_ENERGY_UPDATE = {"kinetic_energy", .sums = true};
const UpdateCode LATER_KINETIC_ENERGY_UPDATE = {"later_kinetic_energy", .value_count = 1,
                                                .reads_forces = true, .sums = true};

struct Update {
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

static Status initialize(Update *update, const UpdateCode *code) {
    const KernelConfig *config = &update->stepper->config;
    TRY(config_allocate(config, config_precise(config), (size_t)code->value_count, &update->values));
    ProgramText text;
    TRY(program_start(&text, config));
    define_int(&text, "GROUP_ATOMS", update->stepper->most_group_atoms);
    define_int(&text, "HAS_SITES", update->stepper->sites.size > 0);
    define_int(&text, "IS_GENERATED", code->text != NULL);
    define_int(&text, "DRAWS", code->draws > 0);
    define_int(&text, "READS_FORCES", code->reads_forces);
    define_int(&text, "CHANGES_VELOCITIES", code->changes_velocities);
    define_int(&text, "SUMS", code->sums);
    program_include(&text, &step_integrators_cl);
    program_include(&text, &kernel_expression_cl);
    program_append(&text, code->text ? code->text : "");
    program_append(&text, "\n#define UPDATE ");
    program_append(&text, code->function);
    program_append(&text, "\n");
    const KernelName kernels[] = {{"run_update", &update->kernel}, {0}};
    return program_compile(&text, &step_update_cl, kernels, &update->program);
}

Status update_create(Stepper *stepper, const UpdateCode *code, Update **update) {
    TRY(memory_allocate(update, 1, sizeof **update + (size_t)code->value_count * sizeof(double)));
    (*update)->stepper = stepper;
    (*update)->sums = code->sums;
    const Status status = initialize(*update, code);
    if (status != STATUS_OK) {
        update_destroy(*update);
        *update = NULL;
    }
    return status;
}

void update_destroy(Update *update) {
    if (!update)
        return;
    (void)device_stream_synchronize(update->stepper->config.stream);
    device_buffer_free(&update->values);
    device_program_destroy(update->program);
    free(update);
}

Status update_set_values(Update *update, const double *values) {
    const size_t count = update->values.size;
    if (count == 0 || memcmp(update->sent, values, count * sizeof *values) == 0)
        return STATUS_OK;
    TRY(upload_reals(&update->values, update->stepper->config.stream, 0, count, values));
    memcpy(update->sent, values, count * sizeof *values);
    return STATUS_OK;
}

Status update_send_sums(const Update *update, DeviceStream *stream) {
    return update->sums ? partial_sums_send(&update->stepper->sums, stream) : STATUS_OK;
}

Status update_add(const UpdateRequest *request, const EngineForces *engine, Chain *chain) {
    const Update *update = request->update;
    const Stepper *stepper = update->stepper;
    const OpenMMState *openmm = &stepper->openmm;
    return LAUNCH(chain, update->kernel, stepper->blocks, UPDATE_BLOCK, UPDATE_ARGUMENTS);
}

Status update_run(const UpdateRequest *request) {
    Stepper *stepper = request->update->stepper;
    Chain now = chain_now(&stepper->config, stepper->config.stream);
    if (request->flags & REMOVES_CM_MOTION)
        TRY(stepper_add_momentum(stepper, &now));
    TRY(update_add(request, &(EngineForces){0}, &now));
    return update_send_sums(request->update, now.stream);
}
