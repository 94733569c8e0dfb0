// Draws box shape, density, exclusions, method, precision and request at random, and compares with brute
// force. Arguments: the number of cases and the first seed.
#include "rig.h"
#include "support/test_context.h"

static int draw(uint64_t *state, int choices) {
    return (int)(test_random(state) * choices);
}

// Few distinct programs, so that a machine without a GPU compiles them in good time.
static void choose_settings(ModelSpec *spec, uint64_t *state) {
    spec->use_switch = spec->method == METHOD_CUTOFF_PERIODIC;
    spec->switch_distance = 0.7;
    spec->mesh_method = spec->method == METHOD_PME && draw(state, 2) ? MESH_PROLATE : MESH_BSPLINE;
    spec->periodic_exceptions = spec->mesh_method == MESH_PROLATE || spec->method == METHOD_CUTOFF_PERIODIC;
}

// Turns some exclusions into ones between any two atoms, of which the first has many.
static void add_far_exclusions(TestSystem *system, uint64_t *state) {
    const int count = system->spec.particle_count;
    for (int i = 0, partner = 8; i < system->spec.exception_count && partner < count;
         i += 1 + draw(state, 8)) {
        if (system->exceptions[i].parameters.epsilon == 0 && system->exceptions[i].parameters.charge == 0)
            system->exceptions[i] = (Exception){{draw(state, 2), partner}, {0, 1, 0}};
        partner += 1 + draw(state, 3);
    }
}

static void run_case(DeviceContext *context, uint64_t seed) {
    uint64_t state = seed;
    const Method method = (Method)draw(&state, METHOD_LJPME + 1);
    const Precision precision = (Precision)draw(&state, 3);
    const BoxShape shape = (BoxShape)draw(&state, method == METHOD_EWALD ? BOX_TRICLINIC : BOX_SHAPE_COUNT);
    const Box box = test_box(shape, draw(&state, 4) ? 1.8 + 1.6 * test_random(&state) : 1.8);
    const double density = draw(&state, 3) ? 100 * test_random(&state) : pow(10, 2 * test_random(&state) - 1);
    const int count = (int)fmin(1 + density * box_volume(&box), method == METHOD_EWALD ? 500 : 3000);
    printf("seed %llu: method %d, precision %d, shape %d, %d atoms\n", (unsigned long long)seed, method,
           precision, shape, count);

    TestSystem system = test_system_random(method, box, count, seed);
    choose_settings(&system.spec, &state);
    if (method_is_periodic(method) && draw(&state, 2))
        test_system_scatter(&system, precision == PRECISION_SINGLE ? 1 : 50, seed);
    else if (draw(&state, 2))
        add_far_exclusions(&system, &state);
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, precision, draw(&state, 4) == 0));
    Request request = whole_request(box);
    for (int round = 0; round < 3; round++) {
        rig_evaluate_and_check(&rig, &request, system.positions);
        for (int i = 0; i < 3 * count; i++)
            system.positions[i] += 0.03 * (test_random(&state) - 0.5);
        const int wanted = 1 + draw(&state, 3), spaces = 1 + draw(&state, 3);
        request = (Request){box, wanted & 1, wanted & 2, spaces & 1, spaces & 2, 0};
    }
    CHECK(rig_report(&rig).list_builds >= 1);
    rig_close(&rig);
    test_system_free(&system);
}

int main(int argc, char **argv) {
    DeviceContext *context = test_context();
    const uint64_t cases = argc > 1 ? strtoull(argv[1], NULL, 10) : 24;
    const uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    for (uint64_t seed = first; seed < first + cases; seed++)
        run_case(context, seed);
    CHECK(device_allocated_bytes(context) == 0);
    device_context_destroy(context);
    return 0;
}
