#include "rig_step.h"

#include "support/check.h"

const UpdateCode VERLET_CODE = {"verlet", .value_count = INTEGRATOR_VALUES, .reads_forces = true,
                                .changes_velocities = true, .solves = 1};
const UpdateCode LANGEVIN_CODE = {"langevin_middle",    .value_count = INTEGRATOR_VALUES, .draws = 1,
                                  .reads_forces = true, .changes_velocities = true,       .solves = 2};
const UpdateCode NOSE_HOOVER_KICK_CODE = {"nose_hoover_kick", .value_count = INTEGRATOR_VALUES,
                                          .reads_forces = true, .changes_velocities = true, .solves = 1};
// For two thermostats.
const UpdateCode NOSE_HOOVER_MOVE_CODE = {"nose_hoover_move", .value_count = WALL_ENERGY_ROOTS + 2,
                                          .changes_velocities = true, .solves = 1};

const char PRODUCT_FORMULA[] =
    "FUNCTION void custom_particle(const real *parameters, GLOBAL const real *globals,"
    "                              GLOBAL const real *tables, real *values) { values[0] = parameters[0]; }"
    "FUNCTION CustomTerm custom_pair(real r2, real inverse, const real *first, const real *second,"
    "                                GLOBAL const real *globals, GLOBAL const real *tables) {"
    "    const real energy = first[0] * second[0] * inverse;"
    "    const CustomTerm term = {globals[0] * energy, globals[0] * energy / r2, {energy}};"
    "    return term;"
    "}";

Status step_rig_open(StepRig *steps, Rig *rig, const Topology *topology) {
    const KernelConfig *config = runtime_config(rig->runtime);
    const OpenMMBuffers *buffers = &rig->buffers;
    *steps = (StepRig){rig,
                       {buffers->positions, buffers->corrections, buffers->forces, .energy = buffers->energy},
                       NULL,
                       NULL,
                       {0}};
    TRY(config_allocate(config, config_mixed4(config), (size_t)rig->count, &steps->openmm.velocities));
    TRY(config_allocate(config, (DeviceType){DEVICE_INT32, 1}, (size_t)rig->count, &steps->openmm.particles));
    int *particles = calloc((size_t)rig->count, sizeof *particles);
    CHECK(particles);
    for (int atom = 0; atom < rig->count; atom++)
        particles[atom] = atom;
    const Status sent = config_upload(config, &steps->openmm.particles, particles);
    free(particles);
    TRY(sent);
    TRY(stepper_create(rig->runtime, &steps->openmm, &steps->stepper));
    ConstraintGroups groups = {0};
    Status status = constraint_groups_find(topology, &groups);
    if (status == STATUS_OK)
        status = updater_create(steps->stepper, &groups, &steps->updater);
    constraint_groups_release(&groups);
    return status;
}

void step_rig_close(StepRig *steps) {
    updater_destroy(steps->updater);
    stepper_destroy(steps->stepper);
    device_buffer_free(&steps->openmm.velocities);
    device_buffer_free(&steps->openmm.particles);
    device_buffer_free(&steps->noise);
}

Status step_rig_seed_noise(StepRig *steps) {
    TRY(config_allocate(&steps->stepper->config, (DeviceType){DEVICE_FLOAT, 4}, 1, &steps->noise));
    updater_set_stock_noise(steps->updater, steps->noise);
    return updater_seed_noise(steps->updater, 0);
}

static double *rows_for(const StepRig *steps) {
    double *rows = calloc(4 * (size_t)steps->rig->count, sizeof *rows);
    CHECK(rows);
    return rows;
}

void step_rig_set_velocities(const StepRig *steps, const double *masses, const double *velocities) {
    double *rows = rows_for(steps);
    for (size_t atom = 0; atom < (size_t)steps->rig->count; atom++) {
        memcpy(rows + 4 * atom, velocities + 3 * atom, 3 * sizeof *rows);
        rows[4 * atom + 3] = masses[atom] != 0 ? 1 / masses[atom] : 0;
    }
    CHECK_OK(config_upload(&steps->stepper->config, &steps->openmm.velocities, rows));
    free(rows);
}

static void add_rows(const StepRig *steps, const DeviceBuffer *buffer, double *vectors) {
    double *rows = rows_for(steps);
    CHECK_OK(download_reals(buffer, steps->rig->setup.stream, rows));
    for (size_t i = 0; i < 3 * (size_t)steps->rig->count; i++)
        vectors[i] += rows[i / 3 * 4 + i % 3];
    free(rows);
}

void step_rig_get_state(const StepRig *steps, double *positions, double *velocities) {
    for (size_t i = 0; i < 3 * (size_t)steps->rig->count; i++)
        positions[i] = velocities[i] = 0;
    add_rows(steps, &steps->openmm.positions, positions);
    add_rows(steps, &steps->openmm.corrections, positions);
    add_rows(steps, &steps->openmm.velocities, velocities);
}
