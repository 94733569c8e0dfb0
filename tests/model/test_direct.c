// Direct space against brute force and formulas, on the inputs that trouble a cell list.
#include "model/brute_force.h"
#include "model/evaluate.h"

// Frees the system.
static void check_against_brute_force(TestSystem *system) {
    const int count = system->spec.particle_count;
    Evaluator sum = evaluator_create(system);
    sum.request.reciprocal = false;
    double *forces;
    CHECK_OK(ALLOCATE(forces, 3 * count));
    const double energy =
        brute_force_direct(sum.model, &sum.request.box, system->positions, forces) +
        model_constant_energy(sum.model, &(Request){.box = sum.request.box, .direct = true});
    CHECK_CLOSE(evaluate(&sum, system->positions), energy, 1e-10 * (fabs(energy) + 1));
    CHECK_CLOSE(test_rms_difference(sum.forces, forces, count), 0,
                1e-11 * test_rms_difference(forces, NULL, count));
    free(forces);
    evaluator_free(&sum);
    test_system_free(system);
}

static void test_random_systems(void) {
    uint64_t seed = 7;
    for (Method method = METHOD_NO_CUTOFF; method <= METHOD_LJPME; method++)
        for (int trial = 0; trial < 2 * BOX_SHAPE_COUNT; trial++) {
            const BoxShape shape = trial % (method == METHOD_EWALD ? BOX_TRICLINIC : BOX_SHAPE_COUNT);
            const double width = trial < BOX_SHAPE_COUNT ? 1.8 : 1.8 + 3 * test_random(&seed);
            TestSystem system = test_system_random(method, test_box(shape, width), 250, seed);
            system.spec.use_switch = test_random(&seed) < 0.5;
            system.spec.switch_distance = 0.4 + 0.4 * test_random(&seed);
            system.spec.periodic_exceptions = test_random(&seed) < 0.5;
            system.spec.mesh_method = test_random(&seed) < 0.3 ? MESH_PROLATE : MESH_BSPLINE;
            if (method_is_periodic(method))
                test_system_scatter(&system, 50, seed);
            check_against_brute_force(&system);
        }
}

static void test_few_atoms(void) {
    const int counts[] = {1, 2, 31, 33};
    for (int i = 0; i < 4; i++) {
        TestSystem system = test_system_random(METHOD_PME, test_box(BOX_CUBE, 1.9), counts[i], 1);
        check_against_brute_force(&system);
    }
    for (Method method = METHOD_NO_CUTOFF; method <= METHOD_LJPME; method++) {
        TestSystem nothing = test_system_empty(method, test_box(BOX_CUBE, 2), 0, 0);
        nothing.spec.mesh_method = MESH_AUTO;
        CHECK(energy_of(&nothing) == 0);
        test_system_free(&nothing);
    }
}

// A dense grid of cells over these volumes would not fit any memory.
static void test_droplets(void) {
    for (Method method = METHOD_CUTOFF_NON_PERIODIC; method <= METHOD_CUTOFF_PERIODIC; method++) {
        TestSystem system = test_system_random(method, test_box(BOX_CUBE, 1.6), 300, 2);
        system.spec.default_box = test_box(BOX_TRICLINIC, 1e7);
        for (int i = 0; i < 3 * 300; i++)
            system.positions[i] += i < 3 * 200 ? -0.8 : 3e6;
        check_against_brute_force(&system);
    }
}

static void test_atom_excluded_from_all(void) {
    enum { COUNT = 2100 };
    TestSystem system = test_system_random(METHOD_PME, test_box(BOX_CUBE, 3), COUNT, 3);
    system.spec.exception_count = COUNT - 1;
    for (int i = 1; i < COUNT; i++)
        system.exceptions[i - 1] = (Exception){.atoms = {COUNT - i, 0}};
    check_against_brute_force(&system);
}

static TestSystem two_atoms(Method method, double r) {
    TestSystem system = test_system_empty(method, test_box(BOX_CUBE, 2), 2, 1);
    system.spec.exception_count = 0;
    system.spec.use_dispersion_correction = false;
    system.particles[0] = (Parameters){0.5, 0.2, 0.25};
    system.particles[1] = (Parameters){-2, 0.4, 1};
    system.exceptions[0].atoms[1] = 1;
    system.positions[3] = r;
    return system;
}

static double lennard_jones(double r) {
    return 2 * (pow(0.3 / r, 12) - pow(0.3 / r, 6));
}

static void test_pair_formulas(void) {
    TestSystem system = two_atoms(METHOD_NO_CUTOFF, 1.25);
    CHECK_CLOSE(energy_of(&system), lennard_jones(1.25) - COULOMB_CONSTANT / 1.25, 1e-12);
    system.spec.method = METHOD_CUTOFF_NON_PERIODIC;
    CHECK(energy_of(&system) == 0);

    system.spec.method = METHOD_CUTOFF_PERIODIC;
    system.spec.solvent_dielectric = 10;
    const double coulomb = -COULOMB_CONSTANT * (1 / 0.75 + 9.0 / 21 * 0.75 * 0.75 / 0.729 - 30.0 / 21 / 0.9);
    CHECK_CLOSE(energy_of(&system), lennard_jones(0.75) + coulomb, 1e-12);
    system.spec.use_switch = true;
    system.spec.switch_distance = 0.6;
    CHECK_CLOSE(energy_of(&system), lennard_jones(0.75) / 2 + coulomb, 1e-12);

    // An exception knows neither the cutoff nor the switch, and the box only if it is told to.
    system.spec.exception_count = 1;
    system.exceptions[0].parameters = (Parameters){3, 0.3, 0.5};
    CHECK_CLOSE(energy_of(&system), lennard_jones(1.25) + 3 * COULOMB_CONSTANT / 1.25, 1e-12);
    system.spec.periodic_exceptions = true;
    CHECK_CLOSE(energy_of(&system), lennard_jones(0.75) + 3 * COULOMB_CONSTANT / 0.75, 1e-12);
    test_system_free(&system);
}

// Both images are at the cutoff, give or take rounding.
static void test_box_of_twice_the_cutoff(void) {
    TestSystem system = two_atoms(METHOD_CUTOFF_PERIODIC, 1);
    system.spec.cutoff = 1;
    CHECK_CLOSE(energy_of(&system), lennard_jones(1), 1e-12);
    test_system_free(&system);
}

static void test_exclusion_correction(void) {
    TestSystem system = two_atoms(METHOD_LJPME, 1.7);
    system.spec.exception_count = 1;
    Evaluator sum = evaluator_create(&system);
    sum.request.reciprocal = false;
    const double alpha = sqrt(-log(1e-3)) / 0.9, c6 = 4 * 0.5 * pow(0.2 * 0.4, 3),
                 z = alpha * alpha * 1.7 * 1.7;
    CHECK_CLOSE(evaluate(&sum, system.positions),
                COULOMB_CONSTANT * erf(alpha * 1.7) / 1.7 +
                    c6 * (1 - exp(-z) * (1 + z + z * z / 2)) / pow(1.7, 6),
                1e-12);
    const double gaps[] = {0, 1e-9};
    for (int i = 0; i < 2; i++) {
        system.positions[3] = gaps[i];
        CHECK_CLOSE(evaluate(&sum, system.positions),
                    COULOMB_CONSTANT * 2 * alpha / sqrt(PI) + c6 * pow(alpha, 6) / 6, 1e-11);
        const double stiffness =
            COULOMB_CONSTANT * 4 * pow(alpha, 3) / (3 * sqrt(PI)) + c6 * pow(alpha, 8) / 4;
        CHECK_CLOSE(sum.forces[3], stiffness * gaps[i], 1e-18);
    }
    evaluator_free(&sum);
    test_system_free(&system);
}

int main(void) {
    test_random_systems();
    test_few_atoms();
    test_droplets();
    test_atom_excluded_from_all();
    test_pair_formulas();
    test_box_of_twice_the_cutoff();
    test_exclusion_correction();
    return 0;
}
