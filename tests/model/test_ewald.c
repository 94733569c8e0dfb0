// Whole periodic sums against lattice constants, finite differences and each other.
#include "model/evaluate.h"

#define MADELUNG_ROCK_SALT 1.747564594633182
#define MADELUNG_IN_BACKGROUND 2.837297479480620 // of one charge in a cubic box
#define CUBIC_SUM_6 8.401923974827540            // of r^-6 over the simple cubic lattice

static void test_madelung(Method method, MeshMethod mesh, bool triclinic, double tolerance) {
    TestSystem system = rock_salt(6, 0.31, triclinic);
    system.spec.method = method;
    system.spec.mesh_method = mesh;
    system.spec.tolerance = tolerance;
    const double expected = -216 * COULOMB_CONSTANT * MADELUNG_ROCK_SALT / (2 * 0.31);
    CHECK_CLOSE(energy_of(&system) / expected, 1, 3 * tolerance);
    test_system_free(&system);
}

// The background term has to follow both the volume and the offsets.
static void test_net_charge(Method method, MeshMethod mesh, double tolerance) {
    TestSystem system = test_system_empty(method, test_box(BOX_CUBE, 2), 1, 0);
    system.particles[0].charge = 1;
    system.spec.mesh_method = mesh;
    system.spec.tolerance = tolerance;
    system.spec.global_count = system.spec.particle_offset_count = 1;
    system.spec.global_defaults = (double[]){0};
    system.spec.particle_offsets = (Offset[]){{.scale.charge = 0.5}};
    Evaluator sum = evaluator_create(&system);
    const double unit = -COULOMB_CONSTANT * MADELUNG_IN_BACKGROUND / 2;
    CHECK_CLOSE(evaluate(&sum, system.positions) / (unit / 2), 1, 3 * tolerance);
    CHECK_OK(model_set_globals(sum.model, (double[]){4}));
    sum.request.box = test_box(BOX_CUBE, 1.9);
    CHECK_CLOSE(evaluate(&sum, system.positions) / (9 * unit / 1.9), 1, 3 * tolerance);
    evaluator_free(&sum);
    test_system_free(&system);
}

// One atom meets only its images, through the mesh, its k = 0 term and the self term.
static void test_dispersion_lattice(void) {
    TestSystem system = test_system_empty(METHOD_LJPME, test_box(BOX_CUBE, 2), 1, 0);
    system.particles[0] = (Parameters){0, 0.5, 3};
    system.spec.dispersion_request = (MeshRequest){2.2, {64, 64, 64}};
    const double expected = -4 * 3 * pow(0.5 / 2, 6) * CUBIC_SUM_6 / 2;
    CHECK_CLOSE(energy_of(&system) / expected, 1, 1e-4);
    test_system_free(&system);
}

static void test_meshes_agree_with_ewald(void) {
    enum { COUNT = 60 };
    TestSystem system = test_system_random(METHOD_EWALD, test_box(BOX_BRICK, 1.8), COUNT, 4);
    system.particles[0].charge += 2;
    system.spec.periodic_exceptions = true;
    system.spec.tolerance = 1e-11;
    Evaluator ewald = evaluator_create(&system);
    const double energy = evaluate(&ewald, system.positions),
                 scale = test_rms_difference(ewald.forces, NULL, COUNT);
    system.spec.method = METHOD_PME;
    for (MeshMethod mesh = MESH_BSPLINE; mesh <= MESH_PROLATE; mesh++) {
        system.spec.mesh_method = mesh;
        system.spec.tolerance = mesh == MESH_PROLATE ? 1e-9 : 1e-4;
        Evaluator sum = evaluator_create(&system);
        CHECK_CLOSE(evaluate(&sum, system.positions), energy, 5e3 * system.spec.tolerance);
        CHECK_CLOSE(test_rms_difference(sum.forces, ewald.forces, COUNT), 0,
                    5 * system.spec.tolerance * scale);
        evaluator_free(&sum);
    }
    evaluator_free(&ewald);
    test_system_free(&system);
}

static void check_gradient(Evaluator *sum, double *positions) {
    const double step = 1e-5;
    evaluate(sum, positions);
    const double force[3] = {sum->forces[0], sum->forces[1], sum->forces[2]};
    for (int axis = 0; axis < 3; axis++) {
        positions[axis] += step;
        const double ahead = evaluate(sum, positions);
        positions[axis] -= 2 * step;
        CHECK_CLOSE(force[axis], (evaluate(sum, positions) - ahead) / (2 * step), 1e-5);
        positions[axis] += step;
    }
}

static void check_groups_add_up(Evaluator *sum, const double *positions) {
    const double whole = evaluate(sum, positions), force = sum->forces[4];
    double energy = 0, force_sum = 0;
    for (int groups = 0; groups < 3; groups++) {
        sum->request.direct = groups == 1;
        sum->request.reciprocal = groups == 2;
        energy += evaluate(sum, positions);
        force_sum += sum->forces[4];
        CHECK(groups > 0 || (energy == 0 && force_sum == 0));
    }
    CHECK_CLOSE(energy, whole, 1e-9);
    CHECK_CLOSE(force_sum, force, 1e-9);
    sum->request.direct = true;
}

static void test_consistency(Method method, MeshMethod mesh) {
    const BoxShape shape = method == METHOD_EWALD ? BOX_BRICK : BOX_TRICLINIC;
    TestSystem system = test_system_random(method, test_box(shape, 1.9), 80, 5);
    system.particles[0] = (Parameters){1, 0.3, 0.8};
    system.spec.mesh_method = mesh;
    system.spec.use_switch = true;
    system.spec.switch_distance = 0.5;
    if (mesh == MESH_BSPLINE) // so coarse that the waves at size / 2 matter
        system.spec.coulomb_request = system.spec.dispersion_request = (MeshRequest){3, {6, 8, 11}};
    Evaluator sum = evaluator_create(&system);
    check_gradient(&sum, system.positions);
    check_groups_add_up(&sum, system.positions);
    if (method_is_periodic(method)) {
        const double energy = evaluate(&sum, system.positions);
        test_system_scatter(&system, 100, 6);
        CHECK_CLOSE(evaluate(&sum, system.positions), energy, 1e-8);
    }
    evaluator_free(&sum);
    test_system_free(&system);
}

int main(void) {
    test_madelung(METHOD_EWALD, MESH_AUTO, false, 1e-9);
    for (int triclinic = 0; triclinic < 2; triclinic++) {
        test_madelung(METHOD_PME, MESH_BSPLINE, triclinic, 1e-4);
        test_madelung(METHOD_PME, MESH_PROLATE, triclinic, 1e-8);
    }
    test_net_charge(METHOD_EWALD, MESH_AUTO, 1e-9);
    test_net_charge(METHOD_PME, MESH_BSPLINE, 1e-4);
    test_net_charge(METHOD_PME, MESH_PROLATE, 1e-7);
    test_dispersion_lattice();
    test_meshes_agree_with_ewald();
    for (Method method = METHOD_NO_CUTOFF; method <= METHOD_LJPME; method++)
        test_consistency(method, MESH_BSPLINE);
    test_consistency(METHOD_LJPME, MESH_PROLATE);
    return 0;
}
