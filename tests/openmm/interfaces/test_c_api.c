// The C API, as a C program uses it.
#include "support/check.h"

#include <fastnb.h>

#define CHECK_STATUS(call, expected, words)                                                                  \
    do {                                                                                                     \
        const fastnb_status status = (call);                                                                 \
        if (status != (expected) || !strstr(fastnb_error_message(), words))                                  \
            FAIL("%s gave status %d (\"%s\")", #call, (int)status, fastnb_error_message());                  \
    } while (0)

#define CHECK_SUCCEEDS(call) CHECK_STATUS(call, FASTNB_OK, "")

#define COULOMB 138.93545764438198

// Two opposite charges.
typedef struct Fixture {
    OpenMM_System *system;
    OpenMM_NonbondedForce *force;
    OpenMM_Integrator *integrator;
    OpenMM_Context *context;
} Fixture;

static Fixture set_up(OpenMM_NonbondedForce *force) {
    Fixture fixture = {OpenMM_System_create(), force,
                       (OpenMM_Integrator *)OpenMM_VerletIntegrator_create(0.001), NULL};
    for (int charge = -1; charge <= 1; charge += 2) {
        OpenMM_System_addParticle(fixture.system, 10);
        OpenMM_NonbondedForce_addParticle(force, charge, 1, 0);
    }
    OpenMM_System_addForce(fixture.system, (OpenMM_Force *)force);
    return fixture;
}

static void tear_down(Fixture *fixture) {
    OpenMM_Context_destroy(fixture->context);
    OpenMM_Integrator_destroy(fixture->integrator);
    OpenMM_System_destroy(fixture->system);
}

static fastnb_status start(Fixture *fixture) {
    return fastnb_context_create(fixture->system, fixture->integrator,
                                 OpenMM_Platform_getPlatformByName("Reference"), NULL, &fixture->context);
}

static void place(Fixture *fixture, double distance) {
    OpenMM_Vec3Array *positions = OpenMM_Vec3Array_create(2);
    OpenMM_Vec3Array_set(positions, 1, (OpenMM_Vec3){distance, 0, 0});
    CHECK_SUCCEEDS(fastnb_context_set_positions(fixture->context, positions));
    OpenMM_Vec3Array_destroy(positions);
}

static double energy(Fixture *fixture) {
    OpenMM_State *state;
    CHECK_SUCCEEDS(fastnb_context_get_state(fixture->context, OpenMM_State_Energy, 0, -1, &state));
    const double result = OpenMM_State_getPotentialEnergy(state);
    OpenMM_State_destroy(state);
    return result;
}

static void check_engine(Fixture *fixture, const char *engine) {
    fastnb_report *report;
    CHECK_SUCCEEDS(fastnb_describe(fixture->context, &report));
    CHECK(fastnb_report_count(report) == 1);
    CHECK(strcmp(fastnb_report_text(report, 0, "engine"), engine) == 0);
    fastnb_report_destroy(report);
}

static void test_simulation(void) {
    OpenMM_NonbondedForce *force;
    CHECK_SUCCEEDS(fastnb_force_create(&force));
    Fixture fixture = set_up(force);
    CHECK_SUCCEEDS(start(&fixture));
    check_engine(&fixture, "fastnb");
    CHECK_SUCCEEDS(fastnb_time_stages(fixture.context, 1));
    place(&fixture, 0.5);
    CHECK_CLOSE(energy(&fixture), -COULOMB / 0.5, 1e-9);

    OpenMM_NonbondedForce_setParticleParameters(force, 1, 2, 1, 0);
    CHECK_SUCCEEDS(fastnb_force_update_parameters(force, fixture.context));
    CHECK_CLOSE(energy(&fixture), -2 * COULOMB / 0.5, 1e-9);
    CHECK_SUCCEEDS(fastnb_integrator_step(fixture.integrator, 10));
    CHECK(energy(&fixture) < -2 * COULOMB / 0.5 - 1);
    tear_down(&fixture);
}

static void test_accelerate(void) {
    Fixture fixture = set_up(OpenMM_NonbondedForce_create());
    fastnb_mesh_method method;
    CHECK(!fastnb_force_is_fast((OpenMM_Force *)fixture.force));
    CHECK_STATUS(fastnb_force_get_mesh_method(fixture.force, &method), FASTNB_INVALID,
                 "not a FastNonbondedForce");

    fastnb_report *report;
    CHECK_SUCCEEDS(fastnb_accelerate(fixture.system, &report));
    CHECK(fastnb_report_number(report, 0, "converted") == 1);
    CHECK(strcmp(fastnb_report_text(report, 0, "name"), "NonbondedForce") == 0);
    CHECK(!fastnb_report_text(report, 1, "name") && !fastnb_report_text(report, 0, NULL));
    CHECK(isnan(fastnb_report_number(report, 0, "other")) &&
          isnan(fastnb_report_number(report, -1, "index")));
    fastnb_report_destroy(report);
    CHECK_SUCCEEDS(fastnb_accelerate(fixture.system, NULL));

    CHECK(fastnb_force_is_fast(OpenMM_System_getForce(fixture.system, 0)));
    CHECK_SUCCEEDS(fastnb_force_set_mesh_method(fixture.force, FASTNB_MESH_PROLATE));
    CHECK_STATUS(fastnb_force_set_mesh_method(fixture.force, (fastnb_mesh_method)3), FASTNB_INVALID,
                 "method 3");
    CHECK_SUCCEEDS(fastnb_force_get_mesh_method(fixture.force, &method));
    CHECK(method == FASTNB_MESH_PROLATE);
    tear_down(&fixture);
}

static void test_settings(void) {
    OpenMM_NonbondedForce *force;
    CHECK_SUCCEEDS(fastnb_force_create(&force));
    Fixture fixture = set_up(force);
    CHECK_SUCCEEDS(fastnb_force_set_mixing_rule(force, FASTNB_MIXING_PAIR_TABLE));
    CHECK_SUCCEEDS(fastnb_force_set_num_types(force, 3));
    CHECK_SUCCEEDS(fastnb_force_set_particle_type(force, 1, 2));
    CHECK_SUCCEEDS(fastnb_force_set_type_pair_parameters(force, 0, 2, 4, 5, 6));
    CHECK_SUCCEEDS(fastnb_force_set_lj_modifier(force, FASTNB_LJ_GROMACS_FORCE_SWITCH));
    CHECK_SUCCEEDS(fastnb_force_set_lj_cutoff_distance(force, 0.75));
    CHECK_SUCCEEDS(fastnb_force_set_relative_dielectric(force, 15));
    CHECK_SUCCEEDS(fastnb_force_set_use_full_reaction_field(force, 7));

    fastnb_mixing_rule rule;
    fastnb_lj_modifier modifier;
    int count, type, use;
    double c12, c6, c4, distance, dielectric;
    CHECK_SUCCEEDS(fastnb_force_get_mixing_rule(force, &rule));
    CHECK_SUCCEEDS(fastnb_force_get_num_types(force, &count));
    CHECK_SUCCEEDS(fastnb_force_get_particle_type(force, 1, &type));
    CHECK_SUCCEEDS(fastnb_force_get_type_pair_parameters(force, 2, 0, &c12, &c6, &c4));
    CHECK_SUCCEEDS(fastnb_force_get_lj_modifier(force, &modifier));
    CHECK_SUCCEEDS(fastnb_force_get_lj_cutoff_distance(force, &distance));
    CHECK_SUCCEEDS(fastnb_force_get_relative_dielectric(force, &dielectric));
    CHECK_SUCCEEDS(fastnb_force_get_use_full_reaction_field(force, &use));
    CHECK(rule == FASTNB_MIXING_PAIR_TABLE && count == 3 && type == 2 && c12 == 4 && c6 == 5 && c4 == 6);
    CHECK(modifier == FASTNB_LJ_GROMACS_FORCE_SWITCH && distance == 0.75 && dielectric == 15 && use == 1);

    CHECK_STATUS(fastnb_force_set_num_types(force, 5000), FASTNB_LIMIT, "not 5000");
    CHECK_STATUS(fastnb_force_set_particle_type(force, 2, 0), FASTNB_INVALID, "no particle 2");
    CHECK_STATUS(fastnb_force_get_type_pair_parameters(force, 0, 0, &c12, NULL, &c4), FASTNB_INVALID,
                 "'c6' is NULL");
    tear_down(&fixture);
}

static void test_analysis(void) {
    OpenMM_NonbondedForce *force;
    CHECK_SUCCEEDS(fastnb_force_create(&force));
    Fixture fixture = set_up(force);
    OpenMM_NonbondedForce_setNonbondedMethod(force, OpenMM_NonbondedForce_CutoffPeriodic);
    OpenMM_NonbondedForce_setReactionFieldDielectric(force, 1);
    CHECK_SUCCEEDS(start(&fixture));
    double coulomb, lennard_jones, virial[3][3], pressure[3][3];
    CHECK_STATUS(fastnb_pressure_tensor(fixture.context, pressure), FASTNB_OPENMM, "have not been set");

    place(&fixture, 0.5);
    CHECK_SUCCEEDS(fastnb_force_get_energy_terms(force, fixture.context, &coulomb, &lennard_jones));
    CHECK_SUCCEEDS(fastnb_force_get_virial(force, fixture.context, virial));
    CHECK_SUCCEEDS(fastnb_pressure_tensor(fixture.context, pressure));
    const double cutoff = 1, volume = 8, bar = 0.0602214076;
    CHECK_CLOSE(coulomb, -COULOMB * (1 / 0.5 - 1 / cutoff), 1e-9);
    CHECK_CLOSE(virial[0][0], -COULOMB / 0.5, 1e-9);
    CHECK_CLOSE(pressure[0][0], -COULOMB / 0.5 / volume / bar, 1e-9);
    CHECK(lennard_jones == 0 && virial[1][1] == 0 && pressure[0][1] == 0);

    CHECK_STATUS(fastnb_force_get_virial(force, fixture.context, NULL), FASTNB_INVALID, "'virial' is NULL");
    CHECK_STATUS(fastnb_pressure_tensor(fixture.context, NULL), FASTNB_INVALID, "'pressure' is NULL");
    CHECK_STATUS(fastnb_pressure_tensor(NULL, pressure), FASTNB_INVALID, "'context' is NULL");
    tear_down(&fixture);
}

static void test_couplings(void) {
    OpenMM_NonbondedForce *force;
    CHECK_SUCCEEDS(fastnb_force_create(&force));
    int index, count, subset1, subset2, reversed, group, use;
    const char *scale, *interpolation;
    CHECK_SUCCEEDS(fastnb_force_add_coupling(force, 0, 1, "first", NULL, 0, NULL));
    CHECK_SUCCEEDS(fastnb_force_add_coupling(force, 2, 1, "s", "t", 5, &index));
    CHECK_SUCCEEDS(fastnb_force_get_coupling_parameters(force, index, &subset1, &subset2, &scale,
                                                        &interpolation, &reversed));
    CHECK(index == 1 && subset1 == 2 && subset2 == 1 && reversed == 1);
    CHECK(strcmp(scale, "s") == 0 && strcmp(interpolation, "t") == 0);
    // A name that the force returned may be given back to it.
    CHECK_SUCCEEDS(fastnb_force_set_coupling_parameters(force, 1, 3, 4, NULL, scale, 0));
    CHECK_SUCCEEDS(fastnb_force_get_coupling_parameters(force, 1, &subset1, &subset2, &scale, &interpolation,
                                                        &reversed));
    CHECK(subset1 == 3 && subset2 == 4 && reversed == 0);
    CHECK(strcmp(scale, "") == 0 && strcmp(interpolation, "s") == 0);

    CHECK_SUCCEEDS(fastnb_force_set_coupling_force_group(force, 1, 7));
    CHECK_SUCCEEDS(fastnb_force_set_coupling_uses_dispersion_correction(force, 1, 0));
    CHECK_SUCCEEDS(fastnb_force_get_coupling_force_group(force, 1, &group));
    CHECK_SUCCEEDS(fastnb_force_get_coupling_uses_dispersion_correction(force, 1, &use));
    CHECK(group == 7 && use == 0);

    CHECK_STATUS(fastnb_force_add_coupling(force, 1, 0, "again", "", 0, &index), FASTNB_INVALID,
                 "already have the coupling 0");
    CHECK_STATUS(fastnb_force_add_coupling(force, 0, 64, "far", "", 0, &index), FASTNB_LIMIT, "not 64");
    CHECK_STATUS(
        fastnb_force_get_coupling_parameters(force, 2, &subset1, &subset2, &scale, &interpolation, &reversed),
        FASTNB_INVALID, "no coupling 2");
    CHECK_SUCCEEDS(fastnb_force_get_num_couplings(force, &count));
    CHECK(count == 2 && scale == NULL && interpolation == NULL);
    OpenMM_NonbondedForce_destroy(force);
}

static void test_soft_cores(void) {
    OpenMM_NonbondedForce *force;
    CHECK_SUCCEEDS(fastnb_force_create(&force));
    CHECK_SUCCEEDS(fastnb_force_add_coupling(force, 0, 1, "lambda", NULL, 0, NULL));
    CHECK_SUCCEEDS(fastnb_force_set_soft_core(force, 0, FASTNB_SOFT_CORE_GAPSYS, 0.85, 2, 3, 12));
    CHECK_SUCCEEDS(fastnb_force_set_soft_core_globals(force, 0, "w", "x", NULL, "z"));
    CHECK_STATUS(fastnb_force_set_soft_core(force, 0, FASTNB_SOFT_CORE_BEUTLER, -1, 1, 1, 6), FASTNB_INVALID,
                 "alpha must be finite and at least 0");

    fastnb_soft_core function;
    double alpha, a, b, c;
    const char *names[4];
    CHECK_SUCCEEDS(fastnb_force_get_soft_core(force, 0, &function, &alpha, &a, &b, &c));
    CHECK(function == FASTNB_SOFT_CORE_GAPSYS && alpha == 0.85 && a == 2 && b == 3 && c == 12);
    CHECK_SUCCEEDS(fastnb_force_get_soft_core_globals(force, 0, &names[0], &names[1], &names[2], &names[3]));
    CHECK(names[0][0] == 'w' && names[1][0] == 'x' && names[2][0] == 0 && names[3][0] == 'z');
    CHECK_STATUS(fastnb_force_get_soft_core(force, 0, NULL, &alpha, &a, &b, &c), FASTNB_INVALID,
                 "'function' is NULL");
    CHECK_STATUS(fastnb_force_get_soft_core_globals(force, 0, names, names, NULL, names), FASTNB_INVALID,
                 "'b' is NULL");
    OpenMM_NonbondedForce_destroy(force);
}

static void test_end_states(void) {
    OpenMM_NonbondedForce *force;
    CHECK_SUCCEEDS(fastnb_force_create(&force));
    Fixture fixture = set_up(force);
    OpenMM_NonbondedForce_addException(force, 0, 1, 0, 0.25, 0.5, OpenMM_False);
    int subset;
    double sigma, epsilon;
    CHECK_SUCCEEDS(fastnb_force_set_particle_subset(force, 1, 63));
    CHECK_SUCCEEDS(fastnb_force_set_particle_end_state(force, 1, 0.3, 0.4));
    CHECK_SUCCEEDS(fastnb_force_get_particle_subset(force, 1, &subset));
    CHECK_SUCCEEDS(fastnb_force_get_particle_end_state(force, 1, &sigma, &epsilon));
    CHECK(subset == 63 && sigma == 0.3 && epsilon == 0.4);
    CHECK_SUCCEEDS(fastnb_force_set_exception_end_state(force, 0, 0.6, 0.7));
    CHECK_SUCCEEDS(fastnb_force_get_exception_end_state(force, 0, &sigma, &epsilon));
    CHECK(sigma == 0.6 && epsilon == 0.7);
    CHECK_STATUS(fastnb_force_set_exception_end_state(force, 1, 1, 1), FASTNB_INVALID, "no exception 1");
    CHECK_STATUS(fastnb_force_set_particle_end_state(force, 0, NAN, 1), FASTNB_INVALID,
                 "sigma must be finite");
    tear_down(&fixture);
}

// The second charge is 1 + q + 2 p.
static Fixture set_up_offsets(void) {
    OpenMM_NonbondedForce *force;
    CHECK_SUCCEEDS(fastnb_force_create(&force));
    Fixture fixture = set_up(force);
    OpenMM_NonbondedForce_addGlobalParameter(force, "p", 0);
    OpenMM_NonbondedForce_addGlobalParameter(force, "q", 0.5);
    OpenMM_NonbondedForce_addParticleParameterOffset(force, "p", 1, 2, 0, 0);
    OpenMM_NonbondedForce_addParticleParameterOffset(force, "q", 1, 1, 0, 0);
    return fixture;
}

static void test_derivative_names(void) {
    Fixture fixture = set_up_offsets();
    int count;
    const char *name;
    CHECK_SUCCEEDS(fastnb_force_add_energy_parameter_derivative(fixture.force, "q"));
    CHECK_STATUS(fastnb_force_add_energy_parameter_derivative(fixture.force, "r"), FASTNB_INVALID,
                 "no global parameter 'r'");
    CHECK_STATUS(fastnb_force_add_energy_parameter_derivative(fixture.force, NULL), FASTNB_INVALID,
                 "'name' is NULL");
    CHECK_SUCCEEDS(fastnb_force_get_num_energy_parameter_derivatives(fixture.force, &count));
    CHECK_SUCCEEDS(fastnb_force_get_energy_parameter_derivative_name(fixture.force, 0, &name));
    CHECK(count == 1 && strcmp(name, "q") == 0);
    CHECK_STATUS(fastnb_force_get_energy_parameter_derivative_name(fixture.force, 1, &name), FASTNB_INVALID,
                 "no derivative 1");
    CHECK(name == NULL);
    tear_down(&fixture);
}

static void test_state_energies(void) {
    Fixture fixture = set_up_offsets();
    CHECK_SUCCEEDS(start(&fixture));
    place(&fixture, 0.5);
    OpenMM_Context *context = fixture.context;
    const char *const names[] = {"q", "p", NULL};
    const double values[] = {0, 0, 1, 0, 0, 1}, unit = -COULOMB / 0.5;
    double energies[3];
    CHECK_SUCCEEDS(fastnb_state_energies(context, 2, names, 3, values, -1, energies));
    for (int state = 0; state < 3; state++)
        CHECK_CLOSE(energies[state], (state + 1) * unit, 1e-9);
    CHECK_CLOSE(energy(&fixture), 1.5 * unit, 1e-9);
    CHECK_SUCCEEDS(fastnb_state_energies(context, 0, NULL, 1, NULL, -1, energies));
    CHECK_CLOSE(energies[0], 1.5 * unit, 1e-9);
    CHECK_SUCCEEDS(fastnb_state_energies(context, 2, names, 1, values, 1 << 1, energies));
    CHECK(energies[0] == 0);
    CHECK_SUCCEEDS(fastnb_state_energies(context, 2, names, 0, NULL, -1, NULL));

    CHECK_STATUS(fastnb_state_energies(NULL, 2, names, 3, values, -1, energies), FASTNB_INVALID,
                 "'context' is NULL");
    CHECK_STATUS(fastnb_state_energies(context, 2, NULL, 3, values, -1, energies), FASTNB_INVALID,
                 "'names' is NULL");
    CHECK_STATUS(fastnb_state_energies(context, 3, names, 2, values, -1, energies), FASTNB_INVALID,
                 "name 2 of");
    CHECK_STATUS(fastnb_state_energies(context, 2, names, 3, NULL, -1, energies), FASTNB_INVALID,
                 "'values' is NULL");
    CHECK_STATUS(fastnb_state_energies(context, 2, names, 3, values, -1, NULL), FASTNB_INVALID,
                 "'energies' is NULL");
    CHECK_STATUS(fastnb_state_energies(context, -1, names, 3, values, -1, energies), FASTNB_INVALID,
                 "'name_count' is negative");
    CHECK_STATUS(fastnb_state_energies(context, 2, names, -3, values, -1, energies), FASTNB_INVALID,
                 "'state_count' is negative");
    tear_down(&fixture);
}

static void check_engine_of_stock_force(const char *engine) {
    Fixture fixture = set_up(OpenMM_NonbondedForce_create());
    CHECK_SUCCEEDS(start(&fixture));
    check_engine(&fixture, engine);
    tear_down(&fixture);
}

static void test_checkpoint(void) {
    Fixture fixture = set_up(OpenMM_NonbondedForce_create());
    CHECK_SUCCEEDS(start(&fixture));
    size_t needed, size;
    CHECK_SUCCEEDS(fastnb_context_create_checkpoint(fixture.context, NULL, 0, &needed));
    char head[] = "........";
    CHECK_SUCCEEDS(fastnb_context_create_checkpoint(fixture.context, head, 6, &size));
    CHECK(size == needed && size > sizeof head && strcmp(head, "OpenMM..") == 0);
    CHECK_STATUS(fastnb_context_create_checkpoint(fixture.context, NULL, 1, &size), FASTNB_INVALID,
                 "'buffer'");
    tear_down(&fixture);
}

static void test_enable(void) {
    CHECK(setenv("FASTNB_ENABLE", "always", 1) == 0);
    check_engine_of_stock_force("fastnb");
    CHECK_SUCCEEDS(fastnb_disable());
    check_engine_of_stock_force("openmm");
    CHECK_SUCCEEDS(fastnb_enable(1));
    check_engine_of_stock_force("fastnb");
    CHECK_SUCCEEDS(fastnb_enable(0));
    check_engine_of_stock_force("openmm");
    CHECK_SUCCEEDS(fastnb_enable_with(FASTNB_ENABLE_ALWAYS | FASTNB_ENABLE_NO_ABSORB));
    CHECK_STATUS(fastnb_enable_with(1 << 20), FASTNB_INVALID, "unknown options");
    check_engine_of_stock_force("fastnb");
}

static void test_replicas(void) {
    Fixture fixture = set_up_offsets();
    OpenMM_Platform *platform = OpenMM_Platform_getPlatformByName("Reference");
    fastnb_replicas *replicas;
    const char *const unpaired[] = {"Precision", NULL};
    CHECK_STATUS(fastnb_replicas_create(fixture.system, fixture.integrator, 3, platform, unpaired, &replicas),
                 FASTNB_INVALID, "'Precision' has no value");
    CHECK(replicas == NULL);
    CHECK_STATUS(fastnb_replicas_step(replicas, 1, NULL), FASTNB_INVALID, "'replicas' is NULL");
    CHECK_SUCCEEDS(fastnb_replicas_create(fixture.system, fixture.integrator, 3, platform, NULL, &replicas));
    CHECK_STATUS(fastnb_replicas_get(replicas, 3, &fixture.context), FASTNB_INVALID, "no replica 3");

    Fixture each[3];
    for (int i = 0; i < 3; i++) {
        CHECK_SUCCEEDS(fastnb_replicas_get(replicas, i, &each[i].context));
        place(&each[i], i + 1);
    }
    const char *const names[] = {"q", "p"};
    const double values[] = {0, 0, 1, 0};
    double energies[3][2];
    CHECK_SUCCEEDS(fastnb_replicas_energies(replicas, 2, names, 2, values, -1, energies[0]));
    for (int i = 0; i < 3; i++)
        for (int state = 0; state < 2; state++)
            CHECK_CLOSE(energies[i][state], -(state + 1) * COULOMB / (i + 1), 1e-9);

    CHECK_SUCCEEDS(fastnb_replicas_step(replicas, 2, NULL));
    place(&each[1], NAN);
    int stopped[] = {1, 0, 0};
    CHECK_STATUS(fastnb_replicas_step(replicas, 3, stopped), FASTNB_OPENMM, "replica 1 stopped");
    CHECK(stopped[0] == 1 && stopped[1] == 1 && stopped[2] == 0);
    CHECK(OpenMM_Context_getStepCount(each[0].context) == 2 &&
          OpenMM_Context_getStepCount(each[2].context) == 5);
    fastnb_replicas_destroy(replicas);
    fastnb_replicas_destroy(NULL);
    tear_down(&fixture);
}

static void test_batch(void) {
    Fixture each[] = {set_up_offsets(), set_up(OpenMM_NonbondedForce_create())};
    OpenMM_Platform *platform = OpenMM_Platform_getPlatformByName("Reference");
    const OpenMM_System *systems[] = {each[0].system, NULL};
    const OpenMM_Integrator *integrators[] = {each[0].integrator, each[1].integrator};
    fastnb_batch *batch;
    CHECK_STATUS(fastnb_batch_create(2, systems, integrators, platform, NULL, &batch), FASTNB_INVALID,
                 "'systems[1]' is NULL");
    CHECK_STATUS(fastnb_batch_create(2, systems, NULL, platform, NULL, &batch), FASTNB_INVALID,
                 "'integrators' is NULL");
    CHECK_STATUS(fastnb_batch_create(-1, systems, integrators, platform, NULL, &batch), FASTNB_INVALID,
                 "not -1");
    CHECK(batch == NULL);
    CHECK_STATUS(fastnb_batch_minimize(batch, 10, 0, NULL), FASTNB_INVALID, "'batch' is NULL");
    systems[1] = each[1].system;
    for (int i = 0; i < 2; i++) // so that it has a minimum
        OpenMM_NonbondedForce_setParticleParameters(each[1].force, i, 2 * i - 1, 1, 10);
    CHECK_SUCCEEDS(fastnb_batch_create(2, systems, integrators, platform, NULL, &batch));

    Fixture members[2];
    for (int i = 0; i < 2; i++) {
        CHECK_SUCCEEDS(fastnb_batch_get(batch, i, &members[i].context));
        CHECK(OpenMM_Context_getSystem(members[i].context) == systems[i]);
        place(&members[i], 1.5);
    }
    double before[2], after[2];
    CHECK_SUCCEEDS(fastnb_batch_energies(batch, 0, NULL, 1, NULL, -1, before));
    int stopped[] = {1, 0};
    CHECK_SUCCEEDS(fastnb_batch_minimize(batch, 1, 0, stopped));
    CHECK_SUCCEEDS(fastnb_batch_energies(batch, 0, NULL, 1, NULL, -1, after));
    CHECK(after[0] == before[0] && after[1] < before[1]);

    place(&members[0], NAN);
    stopped[0] = 0;
    CHECK_STATUS(fastnb_batch_step(batch, 3, stopped), FASTNB_OPENMM, "member 0 stopped");
    CHECK(stopped[0] == 1 && stopped[1] == 0 && OpenMM_Context_getStepCount(members[1].context) == 3);
    fastnb_batch_destroy(batch);
    fastnb_batch_destroy(NULL);
    tear_down(&each[0]);
    tear_down(&each[1]);
}

static void test_explain(void) {
    Fixture fixture = set_up(OpenMM_NonbondedForce_create());
    CHECK_SUCCEEDS(fastnb_force_convert(fixture.force));
    CHECK_SUCCEEDS(start(&fixture));
    OpenMM_System_removeForce(fixture.system, 0);
    fastnb_report *report;
    CHECK_SUCCEEDS(fastnb_explain(fixture.context, &report));
    CHECK(fastnb_report_count(report) == 2);
    CHECK(strcmp(fastnb_report_text(report, 0, "engine"), "fastnb") == 0);
    CHECK(strcmp(fastnb_report_text(report, 1, "name"), "VerletIntegrator") == 0);
    CHECK(fastnb_report_number(report, 1, "builds_host_list") == 0);
    fastnb_report_destroy(report);
    CHECK_STATUS(fastnb_explain(NULL, &report), FASTNB_INVALID, "'context' is NULL");
    CHECK_STATUS(fastnb_explain(fixture.context, NULL), FASTNB_INVALID, "'report' is NULL");
    tear_down(&fixture);
}

static void test_errors(void) {
    Fixture fixture = set_up(OpenMM_NonbondedForce_create());
    OpenMM_NonbondedForce *force = fixture.force;
    CHECK_SUCCEEDS(fastnb_force_convert(force));
    OpenMM_NonbondedForce_setParticleParameters(force, 0, NAN, 1, 0);
    CHECK_STATUS(start(&fixture), FASTNB_INVALID, "charge of particle 0 is not finite");
    CHECK(fixture.context == NULL);
    OpenMM_NonbondedForce_setParticleParameters(force, 0, -1, -1, 0);
    CHECK_STATUS(start(&fixture), FASTNB_OPENMM, "sigma for a particle cannot be negative");
    OpenMM_NonbondedForce_setParticleParameters(force, 0, -1, 1, 0);
    OpenMM_NonbondedForce_setNonbondedMethod(force, OpenMM_NonbondedForce_PME);
    OpenMM_NonbondedForce_setPMEParameters(force, 3, 2000, 2000, 2000);
    CHECK_STATUS(start(&fixture), FASTNB_LIMIT, "over the limit");
    OpenMM_NonbondedForce_setNonbondedMethod(force, OpenMM_NonbondedForce_NoCutoff);

    CHECK_SUCCEEDS(start(&fixture));
    OpenMM_State *state;
    CHECK_STATUS(fastnb_integrator_step(fixture.integrator, 1), FASTNB_OPENMM, "positions have not been set");
    CHECK_STATUS(fastnb_context_get_state(fixture.context, OpenMM_State_Forces, 0, -1, &state), FASTNB_OPENMM,
                 "positions have not been set");
    CHECK(state == NULL);
    place(&fixture, NAN);
    CHECK(isnan(energy(&fixture)));
    place(&fixture, 0.5);
    CHECK_CLOSE(energy(&fixture), -COULOMB / 0.5, 1e-9);
    tear_down(&fixture);
}

static void test_null_arguments(void) {
    fastnb_report *report;
    OpenMM_Context *context;
    CHECK_STATUS(fastnb_force_create(NULL), FASTNB_INVALID, "'force' is NULL");
    CHECK_STATUS(fastnb_force_convert(NULL), FASTNB_INVALID, "'force' is NULL");
    CHECK_STATUS(fastnb_accelerate(NULL, &report), FASTNB_INVALID, "'system' is NULL");
    CHECK_STATUS(fastnb_describe(NULL, &report), FASTNB_INVALID, "'context' is NULL");
    CHECK_STATUS(fastnb_install(NULL), FASTNB_INVALID, "'platform' is NULL");
    CHECK_STATUS(fastnb_context_create(NULL, NULL, NULL, NULL, &context), FASTNB_INVALID, "'system' is NULL");
    CHECK_STATUS(fastnb_integrator_step(NULL, 1), FASTNB_INVALID, "'integrator' is NULL");
    CHECK(!fastnb_force_is_fast(NULL) && fastnb_report_count(NULL) == 0 && report == NULL);
    fastnb_report_destroy(NULL);
}

int main(void) {
    CHECK_SUCCEEDS(fastnb_check_openmm_version());
    CHECK(fastnb_version()[0] != 0);
    OpenMM_StringArray_destroy(OpenMM_Platform_loadPluginsFromDirectory(PLUGIN_FOLDERS));
    int references = 0, cpus = 0;
    for (int i = 0; i < OpenMM_Platform_getNumPlatforms(); i++) {
        const char *name = OpenMM_Platform_getName(OpenMM_Platform_getPlatform(i));
        references += strcmp(name, "Reference") == 0;
        cpus += strcmp(name, "CPU") == 0;
    }
    CHECK(references == 1 && cpus <= 1); // no platform was registered again

    test_simulation();
    test_accelerate();
    test_settings();
    test_analysis();
    test_couplings();
    test_soft_cores();
    test_end_states();
    test_derivative_names();
    test_state_energies();
    test_replicas();
    test_batch();
    test_explain();
    test_errors();
    test_null_arguments();
    test_checkpoint();
    test_enable();
    return EXIT_SUCCESS;
}
