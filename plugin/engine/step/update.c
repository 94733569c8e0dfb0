#include "step/update.h"

#include "base/memory.h"
#include "runtime/module.h"
#include "step/arguments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const KernelFile kernel_expression_cl, step_coupled_cl, step_update_cl, step_thermostats_cl;

// The updater owns it.
typedef struct UpdateKernel {
    struct UpdateKernel *next;
    UpdateCode code;
    DeviceProgram *program, *coupled_program;
    DeviceKernel *kernel, *solve_coupled;
} UpdateKernel;

struct Update {
    Updater *updater;
    DeviceKernel *kernel, *solve_coupled;
    CoupledNeeds needs;
    bool draws, sums;
    UpdateExtras extras;
    DeviceBuffer roles, values;
    double sent[]; // what that buffer holds
};

void integrator_values(const IntegratorSettings *settings, double values[INTEGRATOR_VALUES]) {
    const double damping = settings->step_size * settings->friction;
    values[CONSTRAINT_TOLERANCE] = settings->constraint_tolerance;
    values[STEP_SIZE_VALUE] = settings->step_size;
    values[STEP_RATE] = 1 / settings->step_size;
    values[VELOCITY_LAG] = settings->lag_in_steps * settings->step_size;
    values[FRICTION] = settings->friction;
    values[THERMAL_ENERGY] = settings->thermal_energy;
    values[VELOCITY_RETAINED] = exp(-damping);
    values[NOISE_AT_UNIT_MASS] = sqrt(-expm1(-2 * damping) * settings->thermal_energy);
}

// NaN without friction, as in OpenMM.
static double force_time(const IntegratorSettings *settings) {
    return -expm1(-settings->step_size * settings->friction) / settings->friction;
}

void drude_values(const IntegratorSettings *centres, const IntegratorSettings *relative, double wall_distance,
                  double values[DRUDE_VALUES]) {
    integrator_values(relative, values);
    values[RELATIVE_RETAINED] = values[VELOCITY_RETAINED];
    values[RELATIVE_NOISE] = values[NOISE_AT_UNIT_MASS];
    values[RELATIVE_FORCE_TIME] = force_time(relative);
    integrator_values(centres, values);
    values[FORCE_TIME] = force_time(centres);
    values[WALL_DISTANCE] = wall_distance;
    values[WALL_ENERGY_ROOTS] = sqrt(relative->thermal_energy);
}

// A normal number lies within this range of zero with about 0.64 times the chance p of a collision. That is
// the rate on OpenMM's GPU platforms.
void collision_values(const IntegratorSettings *settings, double values[COLLISION_VALUES]) {
    values[COLLISION_RANGE] = erf(-expm1(-settings->friction * settings->step_size) / sqrt(2));
    values[COLLISION_ENERGY] = settings->thermal_energy;
}

static const char *text_of(const UpdateCode *code) {
    return code->text ? code->text : "";
}

static bool compile_alike(const UpdateCode *a, const UpdateCode *b) {
    return (a->draws > 0) == (b->draws > 0) && a->reads_forces == b->reads_forces &&
           a->changes_velocities == b->changes_velocities && a->sums == b->sums && a->solves == b->solves &&
           strcmp(a->function, b->function) == 0 && strcmp(text_of(a), text_of(b)) == 0;
}

static bool solves_coupled(const Updater *updater, const UpdateCode *code) {
    return updater->coupled.block_size > 0 && code->solves > 0;
}

// With all that comes before the kernel's own file.
static Status start_program(const Updater *updater, const UpdateCode *code, bool is_rehearsal,
                            ProgramText *text) {
    TRY(program_start(text, &updater->stepper->config));
    define_int(text, "HAS_LARGE_STARS", updater->has_large_stars);
    define_real(text, "MAX_COORDINATE", MAX_COORDINATE);
    define_int(text, "HAS_SITES", updater->weights.size > 0 && !is_rehearsal);
    define_int(text, "HAS_PAIRS", updater->has_pairs && !is_rehearsal);
    define_int(text, "HAS_COUPLED", updater->coupled.block_size > 0);
    define_int(text, "SOLVES", updater->coupled.block_size > 0 ? code->solves : 0);
    define_int(text, "IS_REHEARSAL", is_rehearsal);
    define_int(text, "IS_GENERATED", code->text != NULL);
    define_int(text, "DRAWS", code->draws > 0);
    define_int(text, "READS_FORCES", code->reads_forces);
    define_int(text, "CHANGES_VELOCITIES", code->changes_velocities);
    define_int(text, "SUMS", code->sums);
    program_include(text, &step_thermostats_cl);
    program_include(text, &kernel_expression_cl);
    program_append(text, text_of(code));
    program_append(text, "\n#define UPDATE ");
    program_append(text, code->function);
    program_append(text, "\n");
    return STATUS_OK;
}

static Status compile_coupled(Updater *updater, UpdateKernel *made, const UpdateCode *code) {
    ProgramText text;
    TRY(start_program(updater, code, true, &text));
    coupled_define(&updater->coupled, &text);
    const KernelName kernels[] = {{"solve_coupled", &made->solve_coupled}, {0}};
    return own_program(&updater->owner, &text, &step_coupled_cl, kernels, &made->coupled_program);
}

// They share an update's arguments, and its functions that read forces and import positions.
static Status compile_loose_sites(Updater *updater) {
    if (updater->loose_sites.passed.size == 0 || updater->loose_sites.program)
        return STATUS_OK;
    ProgramText text;
    TRY(start_program(updater, &(UpdateCode){.function = ""}, false, &text));
    return loose_sites_compile(&updater->loose_sites, &updater->owner, &text);
}

static Status compile(Updater *updater, const UpdateCode *code) {
    Owner *owner = &updater->owner;
    UpdateKernel *made = NULL;
    TRY(OWN_ARRAY(owner, made, 1));
    made->code = *code;
    TRY(OWN_COPY(owner, made->code.function, code->function, strlen(code->function) + 1));
    TRY(OWN_COPY(owner, made->code.text, text_of(code), strlen(text_of(code)) + 1));
    ProgramText text;
    TRY(start_program(updater, code, false, &text));
    const KernelName kernels[] = {{"run_update", &made->kernel}, {0}};
    TRY(own_program(owner, &text, &step_update_cl, kernels, &made->program));
    if (solves_coupled(updater, code))
        TRY(compile_coupled(updater, made, code));
    made->next = updater->kernels;
    updater->kernels = made;
    return STATUS_OK;
}

static Status initialize(Update *update, const UpdateCode *code) {
    Updater *updater = update->updater;
    const UpdateKernel *known = updater->kernels;
    while (known && !compile_alike(&known->code, code))
        known = known->next;
    if (!known)
        TRY(compile(updater, code));
    known = known ? known : updater->kernels;
    update->kernel = known->kernel;
    update->solve_coupled = known->solve_coupled;
    TRY(compile_loose_sites(updater));
    const KernelConfig *config = &updater->stepper->config;
    if (solves_coupled(updater, code))
        update->needs = (CoupledNeeds){code->solves, code->variable_count, code->text != NULL};
    if (!coupled_has_room(&updater->coupled, update->needs)) {
        runtime_retire_plans(updater->stepper->runtime);
        TRY(coupled_make_room(&updater->coupled, &updater->owner, config, update->needs));
    }
    return config_allocate(config, config_precise(config), (size_t)code->value_count, &update->values);
}

Status update_create(Updater *updater, const UpdateCode *code, Update **update) {
    TRY(memory_allocate(update, 1, sizeof **update + (size_t)code->value_count * sizeof(double)));
    (*update)->updater = updater;
    (*update)->draws = code->draws > 0;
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
    runtime_retire_plans(update->updater->stepper->runtime);
    device_buffer_free(&update->roles);
    device_buffer_free(&update->values);
    free(update);
}

Status update_set_extras(Update *update, const UpdateExtras *extras) {
    const Stepper *stepper = update->updater->stepper;
    update->extras = *extras;
    update->extras.roles = NULL;
    TRY(config_allocate(&stepper->config, (DeviceType){DEVICE_INT32, 1},
                        (size_t)stepper->runtime->setup.atom_count, &update->roles));
    return config_upload(&stepper->config, &update->roles, extras->roles);
}

Status update_set_values(Update *update, const double *values) {
    const size_t count = update->values.size;
    if (count == 0 || memcmp(update->sent, values, count * sizeof *values) == 0)
        return STATUS_OK;
    TRY(stepper_set_values(update->updater->stepper, &update->values, values));
    memcpy(update->sent, values, count * sizeof *values);
    return STATUS_OK;
}

const DeviceBuffer *update_values(const Update *update) {
    return &update->values;
}

Updater *update_updater(const Update *update) {
    return update->updater;
}

bool update_sums(const Update *update) {
    return update->sums;
}

Status update_add(const UpdateRequest *request, unsigned flags, Chain *chain) {
    const Update *update = request->update;
    const Updater *updater = update->updater;
    const Stepper *stepper = updater->stepper;
    const OpenMMState *openmm = &stepper->openmm;
    const Atoms *atoms = &stepper->runtime->atoms;
    flags |= request->flags;
    double momentum_scale = updater->momentum_scale;
    const DeviceBuffer none = {0};
    const DeviceBuffer unsorted_sums = flags & TAKES_FORCES ? runtime_unsorted_sums(stepper->runtime) : none;
    const Argument *arguments = ARGUMENTS(UPDATE_ARGUMENTS);
    const LooseSites *sites = &updater->loose_sites;
    if (flags & TAKES_FORCES)
        TRY(loose_sites_add(sites, sites->pass_forces, arguments, chain));
    TRY(coupled_add(&updater->coupled, update->solve_coupled, update->needs, arguments, chain));
    TRY(chain_launch(chain, (Launch){update->kernel, updater->blocks, UPDATE_BLOCK, {arguments}}));
    if (update->extras.add_sequel)
        TRY(update->extras.add_sequel(update->extras.argument, chain));
    return flags & PLACES_SITES ? loose_sites_add(sites, sites->place, arguments, chain) : STATUS_OK;
}
