// Engines that share a model add up to the whole, for any domains, and the shares follow the times.
#include "rig.h"
#include "runtime/domains.h"
#include "support/test_context.h"

enum { COUNT = 1500, DEVICES = 3 };

static void assign(const Domains *domains, const TestSystem *system, int *assigned) {
    float positions[4 * COUNT] = {0};
    for (int i = 0; i < 3 * COUNT; i++)
        positions[i / 3 * 4 + i % 3] = (float)system->positions[i];
    const bool is_periodic = method_is_periodic(system->spec.method);
    domains_assign(domains, positions, COUNT, is_periodic ? &system->spec.default_box : NULL, assigned);
    int counts[DEVICES] = {0};
    for (int atom = 0; atom < COUNT; atom++)
        counts[assigned[atom]]++;
    for (int i = 0; i < DEVICES; i++)
        CHECK_CLOSE(counts[i], domains->shares[i] * COUNT, 5);
}

static void evaluate_together(Rig *rigs, const int *assigned, TestSystem *system, uint64_t *state) {
    const Request request = whole_request(system->spec.default_box);
    for (int i = 0; i < DEVICES; i++)
        CHECK_OK(runtime_set_domains(rigs[i].runtime, assigned));
    int order[COUNT];
    for (int atom = 0; atom < COUNT; atom++)
        order[atom] = atom;
    for (int step = 0; step < 3; step++) {
        runtime_atoms_reordered(rigs[step].runtime, order); // so that each rebuilds at its own time
        for (int i = 0; i < DEVICES; i++) {
            CHECK_OK(rig_evaluate(&rigs[i], &request, system->positions));
            for (int k = 0; k < 3 * COUNT && i > 0; k++)
                rigs[0].forces[k] += rigs[i].forces[k];
            rigs[0].energy += i > 0 ? rigs[i].energy : 0;
        }
        rig_check(&rigs[0], &request, system->positions);
        for (int k = 0; k < 3 * COUNT; k++)
            system->positions[k] += 0.02 * (test_random(state) - 0.5);
    }
}

static void test_sums(DeviceContext *context) {
    TestSystem system = test_system_random(METHOD_PME, test_box(BOX_TRICLINIC, 3), COUNT, 2);
    Rig rigs[DEVICES];
    for (int i = 0; i < DEVICES; i++) {
        CHECK_OK(rig_prepare(&rigs[i], context, &system.spec, PRECISION_MIXED));
        rigs[i].setup.domain = i;
        rigs[i].setup.other_domains = DEVICES - 1;
        CHECK_OK(rig_start(&rigs[i]));
    }
    uint64_t state = 2;
    int assigned[COUNT];
    const Domains choices[] = {
        {DEVICES, {0.2, 0.5, 0.3}, {0}}, {DEVICES, {0, 1, 0}, {0}}, {DEVICES, {0.5, 0, 0.5}, {0}}};
    for (int i = 0; i < 3; i++) {
        assign(&choices[i], &system, assigned);
        evaluate_together(rigs, assigned, &system, &state);
        for (int device = 0; device < DEVICES; device++)
            CHECK((rig_report(&rigs[device]).list_entries > 0) == (choices[i].shares[device] > 0));
    }
    for (int atom = 0; atom < COUNT; atom++)
        assigned[atom] = (int)(test_random(&state) * DEVICES);
    evaluate_together(rigs, assigned, &system, &state);
    system.spec.method = METHOD_CUTOFF_NON_PERIODIC;
    assign(&choices[0], &system, assigned);
    for (int i = 0; i < DEVICES; i++)
        rig_close(&rigs[i]);
    test_system_free(&system);
}

// Device 0 has the mesh, and device 2 takes twice as long over a pair.
static Domains balanced(double mesh_time) {
    Domains domains;
    CHECK_OK(domains_initialize(&domains, DEVICES));
    for (int round = 0; round < 20; round++) {
        EngineReport reports[DEVICES] = {{.stage_microseconds[STAGE_TRANSFORM] = mesh_time}};
        for (int i = 0; i < DEVICES; i++)
            reports[i].stage_microseconds[STAGE_PAIRS] = (i == 2 ? 200 : 100) * domains.shares[i];
        domains_balance(&domains, reports);
    }
    return domains;
}

static void test_balance(void) {
    const Domains light = balanced(25), heavy = balanced(500);
    const double expected[2][DEVICES] = {{0.25, 0.5, 0.25}, {0, 2.0 / 3, 1.0 / 3}};
    for (int i = 0; i < DEVICES; i++) {
        CHECK_CLOSE(light.shares[i], expected[0][i], 1e-4);
        CHECK_CLOSE(heavy.shares[i], expected[1][i], 1e-4);
    }
    Domains domains;
    CHECK_FAILS(domains_initialize(&domains, DOMAINS_MAX + 1), STATUS_LIMIT, "devices");
}

int main(void) {
    DeviceContext *context = test_context();
    test_balance();
    test_sums(context);
    device_context_destroy(context);
    return 0;
}
