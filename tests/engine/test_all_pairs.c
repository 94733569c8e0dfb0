// The kernels for all pairs meet each pair once, however the atoms fall into tiles. With an argument, it runs
// only as much as an interpreter can.
#include "base/memory.h"
#include "rig_all_pairs.h"
#include "support/test_context.h"

#include <math.h>

// The first culls wherever there is a cutoff. The others cut the tiles of these systems in several ways.
static const char *const TUNINGS[] = {"small_atoms=0", "small_atoms=32", "small_atoms=1000"};
enum { TUNING_COUNT = sizeof TUNINGS / sizeof *TUNINGS };

// Long enough that some tiles are culled.
static TestSystem system_of(Method method, int count) {
    TestSystem system = test_system_random(method, test_box(BOX_BRICK, 2.4), count, (uint64_t)count);
    system.spec.use_dispersion_correction = false;
    if (method == METHOD_CUTOFF_NON_PERIODIC)
        for (int i = 65; i < count; i++)
            system.positions[3 * i + 1] += 5;
    return system;
}

static void test_direct_terms(DeviceContext *context, Method method, int count) {
    TestSystem system = system_of(method, count);
    const Request request = whole_request(system.spec.default_box);
    Rig rig;
    CHECK_OK(rig_open_all_pairs(&rig, context, &system.spec, NULL, PRECISION_MIXED));
    rig_evaluate_and_check(&rig, &request, system.positions);
    rig_close(&rig);
    test_system_free(&system);
}

// The solvent's energy as solvent.h states it.
static double distance(const double *positions, int i, int j) {
    const double *a = positions + 3 * (size_t)i, *b = positions + 3 * (size_t)j;
    return sqrt(pow(a[0] - b[0], 2) + pow(a[1] - b[1], 2) + pow(a[2] - b[2], 2));
}

static double born_radius(const Solvent *solvent, const TestSystem *system, int i) {
    const SolventAtom *own = &solvent->atoms[i];
    double integral = 0;
    for (int j = 0; j < system->spec.particle_count; j++) {
        const SolventAtom *other = &solvent->atoms[j];
        const double r = distance(system->positions, i, j), s = other->scaled_radius;
        const double upper = r + s, lower = fmax(own->radius, fabs(r - s));
        if (j == i || r >= system->spec.cutoff)
            continue;
        if (upper > own->radius)
            integral += (1 / lower - 1 / upper + (r - s * s / r) * (pow(upper, -2) - pow(lower, -2)) / 4 +
                         log(lower / upper) / (2 * r)) /
                        2;
        const Neck neck = solvent->necks[own->neck_type + 2 * other->neck_type];
        if (r <= own->radius + other->radius + solvent->neck_gap)
            integral += neck.height / (1 + 100 * pow(r - neck.peak, 2) + 3e5 * pow(r - neck.peak, 6));
    }
    const double p = integral * own->radius;
    return 1 / (1 / own->radius -
                tanh(p * (own->alpha - p * (own->beta - p * own->gamma))) / (own->radius + solvent->offset));
}

static double solvent_energy(const Solvent *solvent, const TestSystem *system) {
    enum { MOST = 200 };
    double radii[MOST], energy = 0;
    CHECK(system->spec.particle_count <= MOST);
    for (int i = 0; i < system->spec.particle_count; i++) {
        radii[i] = born_radius(solvent, system, i);
        energy += solvent->atoms[i].surface / pow(radii[i], 6);
        for (int j = 0; j <= i; j++) {
            const double r = distance(system->positions, i, j), both = radii[i] * radii[j];
            const double f = sqrt(r * r + both * exp(-r * r / (4 * both)));
            const double strength = solvent->atoms[i].charge * solvent->atoms[j].charge *
                                    (solvent->solute - solvent->solvent * exp(-solvent->kappa * f));
            if (r < system->spec.cutoff)
                energy -= strength * (i == j ? 0.5 / f : 1 / f - solvent->shift);
        }
    }
    return energy;
}

// Its energy is the formula's, and its forces are that energy's slope along a random direction.
static void check_solvent(Rig *rig, const Solvent *solvent, TestSystem *system) {
    const Request request = whole_request(system->spec.default_box);
    rig->all_pairs_terms = ALL_PAIRS_SOLVENT;
    CHECK_OK(rig_evaluate(rig, &request, system->positions));
    const double energy = solvent_energy(solvent, system), step = 1e-8;
    CHECK(fabs(rig->energy - energy) < 1e-5 * fabs(energy));
    uint64_t state = 1;
    double work = 0, squares = 0;
    for (int i = 0; i < 3 * rig->count; i++) {
        const double direction = test_random(&state) - 0.5;
        system->positions[i] += step * direction;
        work += rig->forces[i] * direction;
        squares += pow(rig->forces[i] * direction, 2);
    }
    CHECK(fabs((solvent_energy(solvent, system) - energy) / step + work) < 1e-4 * sqrt(squares));
}

static void test_solvent(DeviceContext *context, int count) {
    TestSystem system = system_of(METHOD_CUTOFF_NON_PERIODIC, count);
    TestSolvent solvent;
    test_solvent_fill(&solvent, &system, 1);
    Rig rig;
    CHECK_OK(rig_open_all_pairs(&rig, context, &system.spec, &solvent.solvent, PRECISION_MIXED));
    for (int round = 0; round < 2; round++) // the second finds what the first has left
        check_solvent(&rig, &solvent.solvent, &system);
    rig_close(&rig);
    free(solvent.atoms);
    test_system_free(&system);
}

// Each allocation fails in turn. A module that was made then works at the next try.
static void test_allocation_failures(DeviceContext *context) {
    TestSystem system = system_of(METHOD_CUTOFF_NON_PERIODIC, 40);
    const Request request = whole_request(system.spec.default_box);
    TestSolvent solvent;
    test_solvent_fill(&solvent, &system, 1);
    Status status = STATUS_NO_MEMORY;
    long successes = 0;
    for (; status != STATUS_OK; successes++) {
        Rig rig;
        memory_fail_after(successes);
        status = rig_open_all_pairs(&rig, context, &system.spec, &solvent.solvent, PRECISION_MIXED);
        rig.all_pairs_terms = ALL_PAIRS_SOLVENT;
        if (status == STATUS_OK)
            status = rig_evaluate(&rig, &request, system.positions);
        memory_fail_after(-1);
        if (status != STATUS_OK)
            CHECK_FAILS(status, STATUS_NO_MEMORY, "memory");
        if (rig.all_pairs)
            check_solvent(&rig, &solvent.solvent, &system);
        rig_close(&rig);
        CHECK(device_allocated_bytes(context) == 0);
    }
    CHECK(successes > 20);
    free(solvent.atoms);
    test_system_free(&system);
}

int main(int argc, char **argv) {
    (void)argv;
    static const int COUNTS[] = {1, 32, 33, 70, 128, 200};
    DeviceContext *context = test_context();
    for (int i = 0; i < TUNING_COUNT; i++) {
        CHECK(setenv("FASTNB_TUNING", TUNINGS[i], 1) == 0);
        test_solvent(context, argc > 1 ? 70 : 200);
        test_direct_terms(context, METHOD_CUTOFF_NON_PERIODIC, argc > 1 ? 70 : 150);
        for (size_t k = 0; argc == 1 && k < sizeof COUNTS / sizeof *COUNTS; k++)
            test_direct_terms(context, METHOD_NO_CUTOFF, COUNTS[k]);
    }
    CHECK(setenv("FASTNB_TUNING", TUNINGS[0], 1) == 0);
    if (argc == 1)
        test_allocation_failures(context);
    device_context_destroy(context);
    return 0;
}
