// Which mesh a force gets, and that the prolate one is as accurate as stock's at its coarsest.
#include "model/evaluate.h"
#include "model/ewald/mesh_error.h"
#include "model/ewald/mesh_size.h"
#include "model/ewald/prolate_choice.h"

static MeshPlan plan_of(const ModelSpec *spec) {
    Model *model;
    CHECK_OK(model_create(spec, &model));
    const MeshPlan plan = model->coulomb;
    model_destroy(model);
    return plan;
}

static bool has_size(const int size[3], int x, int y, int z) {
    return size[0] == x && size[1] == y && size[2] == z;
}

// The sizes are those that OpenMM 8.6 reports for this box.
static void test_stock_parameters(void) {
    ModelSpec spec = {.method = METHOD_LJPME,
                      .mesh_method = MESH_PROLATE,
                      .cutoff = 0.9,
                      .tolerance = 5e-4,
                      .default_box = {{{2, 0, 0}, {0.5, 6.5, 0}, {0, -1, 10.9}}}};
    Model *model;
    CHECK_OK(model_create(&spec, &model));
    CHECK_CLOSE(model->stock_coulomb.alpha, 2.9202898720871846, 1e-14);
    CHECK(has_size(model->stock_coulomb.size, 18, 58, 98));
    CHECK(model->dispersion.split.kind == SPLIT_DISPERSION && has_size(model->dispersion.size, 9, 29, 49));
    model_destroy(model);
    spec.mesh_method = MESH_BSPLINE;
    spec.largest_fft_factor = 7;
    const MeshPlan plan = plan_of(&spec);
    CHECK(plan.order == 5 && has_size(plan.size, 18, 60, 98));
}

static void test_auto(void) {
    const ModelSpec usual = {
        .method = METHOD_PME, .cutoff = 0.9, .tolerance = 5e-4, .default_box = test_box(BOX_CUBE, 2)};
    CHECK(plan_of(&usual).split.kind == SPLIT_PROLATE);
    ModelSpec unusual[] = {usual, usual, usual, usual};
    unusual[0].coulomb_request = (MeshRequest){3, {20, 20, 20}};
    unusual[1].split_is_visible = true;
    unusual[2].tolerance = 2e-3;
    unusual[3].tolerance = 5e-7;
    for (int i = 0; i < 4; i++) {
        CHECK(plan_of(&unusual[i]).split.kind == SPLIT_GAUSSIAN);
        unusual[i].mesh_method = MESH_PROLATE;
        CHECK(i == 0 || plan_of(&unusual[i]).split.kind == SPLIT_PROLATE);
    }
}

static void test_refinement(void) {
    TestSystem system = test_system_random(METHOD_PME, test_box(BOX_OCTAHEDRON, 4), 100, 1);
    system.spec.mesh_method = MESH_AUTO;
    system.spec.periodic_exceptions = true;
    Evaluator sum = evaluator_create(&system);
    const MeshPlan first = sum.model->coulomb;
    evaluate(&sum, system.positions);
    bool changed;
    const double harmless[] = {1.029, 0.5, 1};
    for (int i = 0; i < 3; i++) {
        const Box box = scaled_box(system.spec.default_box, harmless[i]);
        CHECK_OK(model_set_box(sum.model, &box, &changed));
        CHECK(!changed);
    }
    const Box vast = scaled_box(system.spec.default_box, 100);
    CHECK_FAILS(model_set_box(sum.model, &vast, &changed), STATUS_LIMIT, "limit");
    CHECK(!changed && memcmp(sum.model->coulomb.size, first.size, sizeof first.size) == 0);

    sum.request.box = scaled_box(system.spec.default_box, 1.5);
    CHECK_OK(model_set_box(sum.model, &sum.request.box, &changed));
    CHECK(changed && sum.model->coulomb.size[0] > 1.3 * first.size[0]);
    CHECK(sum.model->coulomb.order == first.order &&
          sum.model->coulomb.split.bandwidth == first.split.bandwidth);
    system.spec.default_box = sum.request.box;
    system.spec.tolerance = 1e-4;
    CHECK_CLOSE(evaluate(&sum, system.positions), energy_of(&system), 0.2);
    evaluator_free(&sum);
    test_system_free(&system);
}

// As a barostat stretches the box, each size is ample, not much more than that, and fit for a GPU's
// transform.
static void test_sizes_of_a_growing_box(void) {
    const double spacing = 0.2;
    MeshPlan plan = {.order = 5};
    int changes = 0;
    for (int needed = 24; needed <= 600; needed++) {
        const Box box = {{{needed * spacing, 0, 0}, {0, 3, 0}, {0, 0, 3}}};
        bool changed, splits = false;
        CHECK_OK(prolate_follow_box(&box, spacing, &plan, &changed));
        const int size = plan.size[0];
        for (int pass = 1; pass <= LARGEST_PASS; pass++)
            splits |= size % pass == 0 && size / pass <= LARGEST_PASS;
        CHECK(splits && size >= needed && size < 1.18 * needed);
        changes += changed;
    }
    CHECK(changes < 60);
}

static void random_direction(uint64_t *seed, double direction[3]) {
    const double z = 2 * test_random(seed) - 1, angle = 2 * PI * test_random(seed);
    direction[0] = sqrt(1 - z * z) * cos(angle);
    direction[1] = sqrt(1 - z * z) * sin(angle);
    direction[2] = z;
}

// Three-site water at its usual density, turned at random. The first `ions` molecules are ions instead.
static TestSystem solution(BoxShape shape, int ions, double valence) {
    const Box box = test_box(shape, 1.85);
    const int molecules = (int)(33 * box_volume(&box));
    TestSystem sites = test_system_random(METHOD_PME, box, molecules, 8);
    TestSystem system = test_system_empty(METHOD_PME, box, 3 * molecules, 3 * molecules);
    uint64_t seed = 9;
    for (int i = 0; i < 3 * molecules; i++) {
        const int molecule = i / 3, site = (int)(molecule * 1009L % molecules);
        double bond[3] = {0};
        if (i % 3 > 0)
            random_direction(&seed, bond);
        for (int axis = 0; axis < 3; axis++)
            system.positions[3 * i + axis] = sites.positions[3 * site + axis] + 0.096 * bond[axis];
        if (molecule >= ions)
            system.particles[i].charge = i % 3 ? 0.417 : -0.834;
        else if (i % 3 == 0)
            system.particles[i].charge = molecule % 2 ? -valence : valence;
        system.exceptions[i] = (Exception){.atoms = {i, 3 * molecule + (i + 1) % 3}};
    }
    test_system_free(&sites);
    return system;
}

static TestSystem warm_crystal(bool triclinic) {
    TestSystem system = rock_salt(8, 0.282, triclinic);
    uint64_t seed = 10;
    for (int i = 0; i < 3 * system.spec.particle_count; i++)
        system.positions[i] += 0.05 * (test_random(&seed) - 0.5);
    return system;
}

// Takes away the headroom and the minimum size, as if the box had grown up to the next refinement.
static void coarsen(Evaluator *sum) {
    MeshPlan *plan = &sum->model->coulomb, trial;
    double spacing;
    CHECK_OK(prolate_choose(&sum->model->spec, &trial, &spacing));
    for (int axis = 0; axis < 3; axis++)
        for (bool outgrown = false; !outgrown; plan->size[axis] -= !outgrown) {
            trial = *plan;
            trial.size[axis]--;
            CHECK_OK(prolate_follow_box(&sum->request.box, spacing, &trial, &outgrown));
        }
}

static Evaluator evaluator_with(TestSystem *system, MeshMethod mesh, double tolerance) {
    system->spec.mesh_method = mesh;
    system->spec.tolerance = tolerance;
    system->spec.largest_fft_factor = 7;
    Evaluator sum = evaluator_create(system);
    if (mesh == MESH_AUTO) {
        CHECK(sum.model->coulomb.split.kind == SPLIT_PROLATE);
        coarsen(&sum);
    }
    return sum;
}

typedef struct Errors {
    double force, ion_force, energy;
} Errors;

// The first `ion_sites` atoms are the ions.
static Errors errors_of(TestSystem *system, MeshMethod mesh, double tolerance, const Evaluator *exact,
                        double energy, int ion_sites) {
    Evaluator sum = evaluator_with(system, mesh, tolerance);
    Errors errors = {.energy = fabs(evaluate(&sum, system->positions) / energy - 1)};
    errors.force = test_rms_difference(sum.forces, exact->forces, system->spec.particle_count);
    errors.ion_force = ion_sites > 0 ? test_rms_difference(sum.forces, exact->forces, ion_sites) : 0;
    evaluator_free(&sum);
    return errors;
}

static void check_accuracy(TestSystem system, int ion_sites, double cutoff, const double tolerances[2]) {
    system.spec.cutoff = cutoff;
    system.spec.periodic_exceptions = true;
    Evaluator exact = evaluator_with(&system, MESH_PROLATE, tolerances[1] / 200);
    const double energy = evaluate(&exact, system.positions);
    for (int i = 0; i < 2; i++) {
        const Errors stock = errors_of(&system, MESH_BSPLINE, tolerances[i], &exact, energy, ion_sites);
        const Errors ours = errors_of(&system, MESH_AUTO, tolerances[i], &exact, energy, ion_sites);
        CHECK_CLOSE(ours.force, 0, 0.9 * stock.force);
        CHECK_CLOSE(ours.ion_force, 0, 0.9 * stock.ion_force);
        // One snapshot's energy error has either sign and may be near zero, so stock's needs a floor.
        CHECK_CLOSE(ours.energy, 0, 1.5 * stock.energy + tolerances[i] / 4);
    }
    evaluator_free(&exact);
    test_system_free(&system);
}

static void displace(TestSystem *system, double jitter) {
    uint64_t seed = 12;
    for (int i = 0; i < 3 * system->spec.particle_count; i++)
        system->positions[i] += 0.037 + jitter * (2 * test_random(&seed) - 1);
}

// A cubic lattice whose planes repeat water's three charges, so that nearly all charge is in one wave.
static TestSystem charge_planes(double step, double jitter) {
    enum { EDGE = 9, COUNT = EDGE * EDGE * EDGE };
    TestSystem system = test_system_empty(METHOD_PME, test_box(BOX_CUBE, EDGE * step), COUNT, COUNT);
    for (int i = 0; i < COUNT; i++) {
        const int site[3] = {i % EDGE, i / EDGE % EDGE, i / (EDGE * EDGE)};
        for (int axis = 0; axis < 3; axis++)
            system.positions[3 * i + axis] = site[axis] * step;
        system.particles[i].charge = i % 3 ? 0.417 : -0.834;
        system.exceptions[i] = (Exception){.atoms = {i, i - i % 3 + (i + 1) % 3}};
    }
    displace(&system, jitter);
    return system;
}

// Its symmetry cancels most of stock's error, and its strongest waves lie just beyond a coarse mesh's reach.
static TestSystem cold_fluorite(void) {
    enum { EDGE = 16, COUNT = 3 * EDGE * EDGE * EDGE / 16 }; // in quarters of the unit cell
    const double step = 0.546 / 4;
    TestSystem system = test_system_empty(METHOD_PME, test_box(BOX_CUBE, EDGE * step), COUNT, 0);
    for (int i = 0, count = 0; i < EDGE * EDGE * EDGE; i++) {
        const int site[3] = {i % EDGE, i / EDGE % EDGE, i / (EDGE * EDGE)};
        const int odd = site[0] % 2 + site[1] % 2 + site[2] % 2;
        if (odd != 3 && (odd != 0 || (site[0] + site[1] + site[2]) % 4 != 0))
            continue;
        for (int axis = 0; axis < 3; axis++)
            system.positions[3 * count + axis] = site[axis] * step;
        system.particles[count++].charge = odd ? -1 : 2;
    }
    displace(&system, 0.005);
    return system;
}

static void check_ordered(TestSystem system, double cutoff, double tolerance) {
    system.spec.cutoff = cutoff;
    Evaluator exact = evaluator_with(&system, MESH_PROLATE, tolerance / 200);
    const double energy = evaluate(&exact, system.positions);
    const Errors stock = errors_of(&system, MESH_BSPLINE, tolerance, &exact, energy, 0);
    CHECK_CLOSE(errors_of(&system, MESH_AUTO, tolerance, &exact, energy, 0).force, 0, 1.2 * stock.force);
    evaluator_free(&exact);
    test_system_free(&system);
}

// The force on a lone ion is all error. Returns its root mean square over places.
static double self_force(Evaluator *sum) {
    enum { PLACES = 6 };
    double squares = 0;
    for (int i = 0; i < PLACES; i++) {
        double position[3];
        for (int axis = 0; axis < 3; axis++)
            position[axis] =
                (i + 0.3) / PLACES * sum->request.box.vectors[axis][axis] / sum->model->coulomb.size[axis];
        evaluate(sum, position);
        squares += pow(test_rms_difference(sum->forces, NULL, 1), 2);
    }
    return sqrt(squares / PLACES);
}

static void test_lone_ion(double tolerance) {
    TestSystem system = test_system_empty(METHOD_PME, test_box(BOX_CUBE, 2.6), 1, 0);
    system.particles[0].charge = 1;
    system.spec.cutoff = 1;
    Evaluator stock = evaluator_with(&system, MESH_BSPLINE, tolerance),
              ours = evaluator_with(&system, MESH_AUTO, tolerance);
    const double stock_force = self_force(&stock);
    CHECK_CLOSE(self_force(&ours), 0, 0.9 * stock_force);
    const MeshPlan *plan = &stock.model->coulomb;
    const double estimate = COULOMB_CONSTANT * mesh_error(plan, 2.6 / plan->size[0]).self;
    CHECK_CLOSE(estimate / stock_force, 1, 0.1);
    evaluator_free(&stock);
    evaluator_free(&ours);
    test_system_free(&system);
}

int main(void) {
    test_stock_parameters();
    test_auto();
    test_refinement();
    test_sizes_of_a_growing_box();
    check_accuracy(solution(BOX_CUBE, 0, 0), 0, 0.9, (double[]){5e-4, 1e-6});
    check_accuracy(solution(BOX_DODECAHEDRON, 40, 1), 3 * 40, 0.8, (double[]){1e-3, 1e-4});
    check_accuracy(solution(BOX_TRICLINIC, 40, 2), 3 * 40, 0.9, (double[]){5e-4, 1e-4});
    check_accuracy(warm_crystal(false), 0, 1.1, (double[]){1e-3, 1e-5});
    check_accuracy(warm_crystal(true), 0, 0.9, (double[]){5e-4, 1e-4});
    check_accuracy(test_system_random(METHOD_PME, test_box(BOX_OCTAHEDRON, 3), 600, 11), 0, 1.5,
                   (double[]){5e-4, 1e-5});
    check_ordered(charge_planes(0.2766, 0.014), 0.9, 5e-4);
    check_ordered(charge_planes(0.2766, 0), 0.9, 5e-4);
    check_ordered(charge_planes(0.25, 0), 1, 1e-3);
    check_ordered(charge_planes(0.31, 0.005), 1.2, 1e-4);
    check_ordered(cold_fluorite(), 1, 5e-4);
    test_lone_ion(1e-3);
    test_lone_ion(5e-4);
    test_lone_ion(1e-4);
    return 0;
}
