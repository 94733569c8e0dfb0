// The list holds every pair at every step of hot runs. With a dielectric of 1 the force jumps at the cutoff,
// so one missing pair shows. Argument: the steps of each run.
#include "rig.h"
#include "support/test_context.h"

typedef struct Run {
    const char *name;
    Method method;
    BoxShape shape;
    double width;
    int count;
    double filled[3]; // the share of each box vector that holds atoms
    double strain;    // of the box, at every third step
} Run;

static const Run RUNS[] = {
    {"cube", METHOD_CUTOFF_PERIODIC, BOX_CUBE, 3.4, 2400, {1, 1, 1}, 0},
    {"cube with a barostat", METHOD_CUTOFF_PERIODIC, BOX_CUBE, 3, 1500, {1, 1, 1}, 0.02},
    {"octahedron with a barostat", METHOD_CUTOFF_PERIODIC, BOX_OCTAHEDRON, 2.4, 1500, {1, 1, 1}, 0.02},
    {"dodecahedron", METHOD_CUTOFF_PERIODIC, BOX_DODECAHEDRON, 2.2, 1500, {1, 1, 1}, 0},
    {"twice the cutoff", METHOD_CUTOFF_PERIODIC, BOX_TRICLINIC, 1.8, 600, {1, 1, 1}, 0},
    {"slab", METHOD_CUTOFF_PERIODIC, BOX_CUBE, 5, 1200, {0.1, 1, 1}, 0},
    {"droplet in a huge box", METHOD_CUTOFF_PERIODIC, BOX_CUBE, 1000, 1500, {0.003, 0.003, 0.003}, 0},
    {"thin gas", METHOD_CUTOFF_PERIODIC, BOX_BRICK, 14, 1000, {1, 1, 1}, 0.005},
    {"dense clump", METHOD_CUTOFF_PERIODIC, BOX_CUBE, 4, 1500, {0.3, 0.3, 0.3}, 0},
    {"no box", METHOD_CUTOFF_NON_PERIODIC, BOX_CUBE, 3, 1500, {1, 1, 1}, 0},
};

// Scales and shears the box, and carries the atoms along.
static void strain(Box *box, double *positions, int count, double amount, uint64_t *state) {
    const double shear = box->vectors[2][0] == 0 ? 0 : amount * (test_random(state) - 0.5);
    double scales[3];
    for (int axis = 0; axis < 3; axis++)
        scales[axis] = 1 + amount * (test_random(state) - 0.6);
    for (int i = -3; i < count; i++) {
        double *point = i < 0 ? box->vectors[i + 3] : positions + 3 * (size_t)i;
        point[0] += shear * point[2];
        for (int axis = 0; axis < 3; axis++)
            point[axis] *= scales[axis];
    }
}

static void run(DeviceContext *context, const Run *setup, int steps, uint64_t seed) {
    printf("%s\n", setup->name);
    uint64_t state = seed;
    Request request = whole_request(test_box(setup->shape, setup->width));
    request.energy = false; // as in an ordinary step, which doesn't wait for the device
    const size_t scalars = 3 * (size_t)setup->count;
    TestSystem system = test_system_random(setup->method, request.box, setup->count, seed);
    system.spec.solvent_dielectric = 1;
    for (int atom = 0; atom < setup->count; atom++) // atoms pass through each other
        system.particles[atom] = (Parameters){atom % 2 ? 0.5 : -0.5, 0.001, system.particles[atom].epsilon};
    for (int i = 0; i < system.spec.exception_count; i++)
        system.exceptions[i].parameters.epsilon = 0;
    double *velocities = calloc(scalars, sizeof *velocities);
    CHECK(velocities);
    for (size_t i = 0; i < scalars; i++) {
        system.positions[i] *= setup->filled[i % 3];
        velocities[i] = (test_random(&state) - 0.5) * (i / 3 % 50 ? 0.02 : 0.04);
    }

    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
    for (int step = 0; step < steps; step++) {
        rig_evaluate_and_check(&rig, &request, system.positions);
        for (size_t i = 0; i < scalars; i++)
            system.positions[i] += velocities[i];
        if (step % 3 == 2)
            strain(&request.box, system.positions, setup->count, setup->strain, &state);
        if (step % 4 == 3 && method_is_periodic(setup->method) && setup->width < 100)
            test_system_scatter(&system, 1, state); // as when the host wraps molecules
    }
    const EngineReport report = rig_report(&rig);
    printf("  %lld builds, %lld overflows, %zu entries\n", report.list_builds, report.list_overflows,
           report.list_entries);
    CHECK(report.list_builds >= 2);
    CHECK(report.list_builds <= steps / 3 + report.list_overflows + 1); // so old lists were tested
    CHECK(report.device_bytes < (size_t)setup->count * 2000);
    rig_close(&rig);
    free(velocities);
    test_system_free(&system);
}

// In a crystal, many clusters have the same centre along x, and still only one of each two may list the
// other.
static void test_level_clusters(DeviceContext *context) {
    enum { EDGE = 12, COUNT = EDGE * EDGE * EDGE };
    Request request = whole_request(test_box(BOX_CUBE, 3));
    request.energy = false;
    TestSystem system = test_system_random(METHOD_CUTOFF_PERIODIC, request.box, COUNT, 1);
    system.spec.solvent_dielectric = 1;
    for (int atom = 0; atom < COUNT; atom++)
        for (int axis = 0, rest = atom; axis < 3; axis++, rest /= EDGE)
            system.positions[3 * atom + axis] = 0.25 * (rest % EDGE);
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
    rig_evaluate_and_check(&rig, &request, system.positions);
    rig_close(&rig);
    test_system_free(&system);
}

int main(int argc, char **argv) {
    DeviceContext *context = test_context();
    const int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 16;
    for (size_t i = 0; i < sizeof RUNS / sizeof *RUNS; i++)
        run(context, &RUNS[i], steps, i + 1);
    test_level_clusters(context);
    device_context_destroy(context);
    return 0;
}
