// A model that has been through other boxes and parameters is as accurate and as cheap as a new one.
#include "model/alchemical.h"
#include "model/cache.h"
#include "model/evaluate.h"

static TestSystem prolate_system(BoxShape shape, double width) {
    TestSystem system = test_system_random(METHOD_PME, test_box(shape, width), 100, 1);
    system.spec.mesh_method = MESH_AUTO;
    return system;
}

static bool scale_box(Model *model, double factor) {
    const Box box = scaled_box(model->spec.default_box, factor);
    bool changed;
    CHECK_OK(model_set_box(model, &box, &changed));
    return changed;
}

static void test_box_that_came_and_went(BoxShape shape, double width) {
    TestSystem system = prolate_system(shape, width);
    Evaluator sum = evaluator_create(&system);
    const MeshPlan first = sum.model->coulomb;
    const double energy = evaluate(&sum, system.positions);
    CHECK(scale_box(sum.model, 6) && sum.model->coulomb.size[0] > 2 * first.size[0]);
    CHECK(scale_box(sum.model, 1));
    CHECK(memcmp(sum.model->coulomb.size, first.size, sizeof first.size) == 0);
    CHECK(evaluate(&sum, system.positions) == energy);
    evaluator_free(&sum);
    test_system_free(&system);
}

// Wherever a drifting box changes the mesh, a barostat's moves around that box don't change it back.
static void test_barostat(double drift) {
    TestSystem system = prolate_system(BOX_BRICK, 9);
    Model *model;
    CHECK_OK(model_create(&system.spec, &model));
    int changes = 0;
    for (int step = 0; step < 200; step++) {
        const double factor = pow(drift, step);
        if (!scale_box(model, factor))
            continue;
        changes++;
        CHECK(!scale_box(model, factor * 1.025) && !scale_box(model, factor / 1.025));
    }
    CHECK(changes >= 3);
    model_destroy(model);
    test_system_free(&system);
}

static void test_mesh_ignores_charges(void) {
    TestSystem system = prolate_system(BOX_CUBE, 8);
    Model *usual, *extreme;
    CHECK_OK(model_create(&system.spec, &usual));
    system.particles[7].charge = 1e4;
    CHECK_OK(model_create(&system.spec, &extreme));
    CHECK(usual->coulomb.order == extreme->coulomb.order);
    CHECK(memcmp(usual->coulomb.size, extreme->coulomb.size, sizeof usual->coulomb.size) == 0);
    model_destroy(usual);
    model_destroy(extreme);
    test_system_free(&system);
}

static void check_largest_sources(const Model *model) {
    double charge = 0, dispersion = 0;
    for (int i = 0; i < model->spec.particle_count; i++) {
        charge = fmax(charge, fabs(model->particles[i].charge));
        dispersion = fmax(dispersion, fabs(model_dispersion_source(model, i)));
    }
    CHECK(model_largest_source(model, SOURCE_CHARGE) == charge);
    CHECK(model_largest_source(model, SOURCE_DISPERSION) == dispersion);
}

static void test_parameters_that_came_and_went(Method method) {
    enum { COUNT = 300 };
    TestSystem system = test_system_random(method, test_box(BOX_CUBE, 2.2), COUNT, 2);
    for (int i = 0; i < COUNT; i++) // few classes, as in a force field
        system.particles[i] = (Parameters){system.particles[i].charge, 0.1, 0.5};
    TestAlchemy alchemy;
    test_alchemy_add(&alchemy, &system, 3);
    Evaluator sum = evaluator_create(&system);
    const SoftCorrection *soft = &sum.model->cache->totals.soft;
    const double energy = evaluate(&sum, system.positions);
    const int classes = soft->class_count;

    Parameters usual[COUNT];
    memcpy(usual, system.particles, sizeof usual);
    for (int i = 0; i < COUNT; i++)
        system.particles[i] = (Parameters){-1e9 * i, 1 + i, 1e9};
    CHECK_OK(test_update_all(sum.model, &system.spec));
    check_largest_sources(sum.model);
    CHECK(method == METHOD_LJPME || soft->class_count >= COUNT);
    memcpy(system.particles, usual, sizeof usual);
    CHECK_OK(test_update_all(sum.model, &system.spec));
    check_largest_sources(sum.model);

    CHECK_OK(model_set_globals(sum.model, (double[TEST_GLOBALS]){[GLOBAL_CHARGE] = 4}));
    check_largest_sources(sum.model);
    CHECK_OK(model_set_globals(sum.model, alchemy.defaults));
    check_largest_sources(sum.model);

    CHECK(soft->class_count <= 2 * classes);
    CHECK_CLOSE(evaluate(&sum, system.positions), energy, 1e-14 * fabs(energy));
    evaluator_free(&sum);
    test_alchemy_free(&alchemy);
    test_system_free(&system);
}

int main(void) {
    test_box_that_came_and_went(BOX_CUBE, 2);
    test_box_that_came_and_went(BOX_TRICLINIC, 5);
    test_barostat(1.002);
    test_barostat(0.998);
    test_mesh_ignores_charges();
    test_parameters_that_came_and_went(METHOD_PME);
    test_parameters_that_came_and_went(METHOD_LJPME);
    return 0;
}
