// What can go wrong in a run leaves the engine right afterwards.
#include "rig.h"
#include "support/test_context.h"

enum { COUNT = 700 };

static TestSystem fluid(void) {
    TestSystem system = test_system_random(METHOD_PME, test_box(BOX_TRICLINIC, 2.1), COUNT, 7);
    system.spec.mesh_method = MESH_PROLATE;
    system.spec.periodic_exceptions = true;
    return system;
}

// A sparse start gives a small list. Ordinary steps stay right while it overflows, and it grows.
static void test_overflow(DeviceContext *context) {
    TestSystem system = test_system_random(METHOD_CUTOFF_NON_PERIODIC, test_box(BOX_CUBE, 2.1), COUNT, 7);
    double sparse[3 * COUNT];
    for (int i = 0; i < 3 * COUNT; i++)
        sparse[i] = 8 * system.positions[i];
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
    Request request = whole_request(system.spec.default_box);
    rig_evaluate_and_check(&rig, &request, sparse);
    request.energy = false;
    for (int step = 0; step < 70; step++)
        rig_evaluate_and_check(&rig, &request, system.positions);
    const EngineReport grown = rig_report(&rig);
    CHECK(grown.list_overflows > 0 && grown.list_entries < grown.list_capacity);
    rig_evaluate_and_check(&rig, &request, system.positions);
    CHECK(rig_report(&rig).list_builds == grown.list_builds);
    rig_close(&rig);
    test_system_free(&system);
}

static void test_bad_coordinates(DeviceContext *context) {
    TestSystem system = fluid();
    const Request request = whole_request(system.spec.default_box);
    Request step = request;
    step.energy = false;
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
    const double good = system.positions[100], bad[] = {NAN, INFINITY, -1e12};
    for (int i = 0; i < 3; i++) {
        system.positions[100] = bad[i];
        for (int steps = 0; steps < 70; steps++)
            CHECK_OK(rig_evaluate(&rig, &step, system.positions));
        CHECK(runtime_is_blown_up(rig.runtime));
        for (int j = 0; j < 3 * COUNT; j++)
            CHECK(rig.forces[j] > 1e9);
        CHECK_OK(rig_evaluate(&rig, &request, system.positions));
        CHECK(isnan(rig.energy));
        CHECK_FAILS(nonbonded_analyze(rig.force, &rig.buffers, &request, rig.forces, &(Analysis){0}),
                    STATUS_INVALID, "NaN");
        system.positions[100] = good;
        rig_evaluate_and_check(&rig, &request, system.positions);
        CHECK(!runtime_is_blown_up(rig.runtime));
    }
    rig_close(&rig);
    test_system_free(&system);
}

static void test_abandoned_evaluation(DeviceContext *context) {
    TestSystem system = fluid();
    const Request request = whole_request(system.spec.default_box);
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
    CHECK_OK(rig_load(&rig, system.positions));
    CHECK_OK(rig_begin(&rig, &request));
    rig_evaluate_and_check(&rig, &request, system.positions);
    rig_close(&rig);
    test_system_free(&system);
}

// Atoms gain LJ and much larger charges, and the box outgrows its mesh.
static void test_changes(DeviceContext *context) {
    TestSystem system = fluid();
    Request request = whole_request(system.spec.default_box);
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
    rig_evaluate_and_check(&rig, &request, system.positions);
    for (int atom = 100; atom < 200; atom++)
        system.particles[atom] = (Parameters){20 * system.particles[atom].charge, 0.15, 0.5};
    CHECK_OK(test_update_all(rig.model, &system.spec));
    nonbonded_take_change(rig.force);
    rig_evaluate_and_check(&rig, &request, system.positions);
    const int points = rig.model->coulomb.size[0];
    request.box = test_box(BOX_TRICLINIC, 8);
    rig_evaluate_and_check(&rig, &request, system.positions);
    CHECK(rig.model->coulomb.size[0] > points);
    rig_close(&rig);
    test_system_free(&system);
}

// Forces past the host's range keep their sign and stay large.
static void test_clash(DeviceContext *context, bool deterministic) {
    TestSystem system = test_system_empty(METHOD_CUTOFF_NON_PERIODIC, test_box(BOX_CUBE, 3), 40, 0);
    for (size_t atom = 0; atom < 40; atom++) {
        system.particles[atom] = (Parameters){0, 0.3, 1};
        system.positions[3 * atom] = atom == 0 ? 0 : 0.02 + 0.002 * (double)atom;
        system.positions[3 * atom + 1] = 0.004 * (double)(atom % 7);
    }
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, deterministic));
    const Request request = whole_request(system.spec.default_box);
    CHECK_OK(rig_evaluate(&rig, &request, system.positions));
    CHECK(rig.forces[0] < -0x1p30);
    rig_close(&rig);
    test_system_free(&system);
}

static void test_identical_bits(DeviceContext *context) {
    TestSystem system = fluid();
    const Request request = whole_request(system.spec.default_box);
    Rig rigs[2];
    for (int i = 0; i < 2; i++) {
        CHECK_OK(rig_open(&rigs[i], context, &system.spec, PRECISION_MIXED, true));
        for (int round = 0; round <= i; round++)
            CHECK_OK(rig_evaluate(&rigs[i], &request, system.positions));
    }
    for (int i = 0; i < 3 * COUNT; i++)
        CHECK(rigs[0].forces[i] == rigs[1].forces[i]);
    rig_check(&rigs[0], &request, system.positions);
    rig_close(&rigs[0]);
    rig_close(&rigs[1]);
    test_system_free(&system);
}

static void test_stage_times(DeviceContext *context) {
    TestSystem system = fluid();
    const Request request = whole_request(system.spec.default_box);
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
    rig_evaluate_and_check(&rig, &request, system.positions);
    CHECK(rig_report(&rig).timed_evaluations == 0);
    CHECK_OK(runtime_time_stages(rig.runtime, true));
    rig_evaluate_and_check(&rig, &request, system.positions);
    const EngineReport report = rig_report(&rig);
    CHECK(report.timed_evaluations == 1);
    for (int stage = 0; stage <= STAGE_GATHER; stage++)
        CHECK(report.stage_microseconds[stage] > 0);
    rig_close(&rig);
    test_system_free(&system);
}

int main(void) {
    DeviceContext *context = test_context();
    test_overflow(context);
    test_bad_coordinates(context);
    test_abandoned_evaluation(context);
    test_changes(context);
    test_clash(context, false);
    test_clash(context, true);
    test_identical_bits(context);
    test_stage_times(context);
    device_context_destroy(context);
    return 0;
}
