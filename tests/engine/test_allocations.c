// Each allocation fails in turn. An engine that was made then works at the next try.
#include "base/memory.h"
#include "formula/custom_pairs.h"
#include "rig_alchemy.h"
#include "rig_bias.h"
#include "rig_step.h"
#include "support/test_context.h"

#include <math.h>
#include <string.h>

static void test_allocation_failures(DeviceContext *context, Method method, bool is_alchemical) {
    TestSystem system = test_system_random(method, test_box(BOX_CUBE, 1.8), 40, 3);
    TestAlchemy alchemy = {0};
    if (is_alchemical)
        test_alchemy_add(&alchemy, &system, 1);
    const Request request = whole_request(system.spec.default_box);
    Status status = STATUS_NO_MEMORY;
    long successes = 0;
    for (; status != STATUS_OK; successes++) {
        Rig rig;
        memory_fail_after(successes);
        status = rig_open(&rig, context, &system.spec, PRECISION_MIXED, false);
        if (status == STATUS_OK)
            status = rig_evaluate(&rig, &request, system.positions);
        if (status == STATUS_OK && is_alchemical)
            status =
                nonbonded_state_energies(rig.force, &request, (double[TEST_GLOBALS]){0}, 1, (double[1]){0});
        if (status == STATUS_OK)
            status = nonbonded_analyze(rig.force, &rig.buffers, &request, rig.forces, &(Analysis){0});
        memory_fail_after(-1);
        if (status != STATUS_OK)
            CHECK_FAILS(status, STATUS_NO_MEMORY, "memory");
        if (rig.force)
            rig_evaluate_and_check(&rig, &request, system.positions);
        rig_close(&rig);
        CHECK(device_allocated_bytes(context) == 0);
    }
    CHECK(successes > 50);
    test_alchemy_free(&alchemy);
    test_system_free(&system);
}

typedef enum Way { IN_THE_PASS, BY_A_MEMBER, OVER_ALL_PAIRS } Way;

static Status evaluate_formula(Rig *rig, const TestSystem *system, Way way) {
    const bool has_member = way == BY_A_MEMBER;
    const int column = 1, member = 3;
    const CustomSpec spec = {PRODUCT_FORMULA,
                             1,
                             1,
                             1,
                             1,
                             &column,
                             system->spec.cutoff,
                             rig->model->exclusion_starts,
                             rig->model->exclusions,
                             &member,
                             has_member};
    CustomPairs *force = NULL;
    TRY(custom_create(rig->runtime, &spec, &force));
    Status status = way == OVER_ALL_PAIRS ? STATUS_OK : custom_fuse(force, rig->force, &(bool){false});
    if (status == STATUS_OK)
        status =
            runtime_open(rig->runtime, &rig->buffers, &(Evaluation){system->spec.default_box, true, true});
    if (status == STATUS_OK)
        status = custom_select(force);
    if (status == STATUS_OK)
        status = runtime_launch(rig->runtime);
    if (status == STATUS_OK)
        status = runtime_finish(rig->runtime, false, &(bool){false});
    if (status == STATUS_OK && has_member)
        status = custom_state_energies(force, &(double){1}, 1, &(double){0});
    custom_destroy(force);
    return status;
}

// The NonbondedForce beside it stays right.
static void test_failures_of_a_formula(DeviceContext *context, Way way) {
    TestSystem system = test_system_random(METHOD_CUTOFF_PERIODIC, test_box(BOX_CUBE, 1.8), 40, 3);
    const Request request = whole_request(system.spec.default_box);
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
    Status status = STATUS_NO_MEMORY;
    long successes = 0;
    for (; status != STATUS_OK; successes++) {
        rig_evaluate_and_check(&rig, &request, system.positions);
        memory_fail_after(successes);
        status = evaluate_formula(&rig, &system, way);
        memory_fail_after(-1);
        if (status != STATUS_OK)
            CHECK_FAILS(status, STATUS_NO_MEMORY, "memory");
    }
    CHECK(successes > 10);
    rig_close(&rig);
    CHECK(device_allocated_bytes(context) == 0);
    test_system_free(&system);
}

static void test_failures_of_a_bias(DeviceContext *context) {
    TestSystem system = test_system_random(METHOD_CUTOFF_PERIODIC, test_box(BOX_CUBE, 1.8), 40, 3);
    memcpy(system.positions, (double[]){0, 0, 0, 1, 0, 0, 0.5, 0.25, 0}, 9 * sizeof(double));
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
    CHECK_OK(rig_load(&rig, system.positions));
    Status status = STATUS_NO_MEMORY;
    double radius = 0, distance = 0;
    for (long successes = 0; status != STATUS_OK; successes++) {
        Biases *biases = NULL;
        memory_fail_after(successes);
        status = launch_sample_bias(&rig, system.spec.default_box, &biases);
        if (status == STATUS_OK)
            status = biases_read_variable(biases, 0, &radius);
        if (status == STATUS_OK)
            status = biases_read_variable(biases, 1, &distance);
        memory_fail_after(-1);
        if (status != STATUS_OK)
            CHECK_FAILS(status, STATUS_NO_MEMORY, "memory");
        biases_destroy(biases);
    }
    CHECK(fabs(radius - 0.5) < 1e-6 && fabs(distance - 0.25) < 1e-6);
    rig_close(&rig);
    CHECK(device_allocated_bytes(context) == 0);
    test_system_free(&system);
}

int main(void) {
    DeviceContext *context = test_context();
    test_allocation_failures(context, METHOD_PME, true);
    test_allocation_failures(context, METHOD_EWALD, false);
    test_failures_of_a_bias(context);
    test_failures_of_a_formula(context, IN_THE_PASS);
    test_failures_of_a_formula(context, BY_A_MEMBER);
    test_failures_of_a_formula(context, OVER_ALL_PAIRS);
    device_context_destroy(context);
    return 0;
}
