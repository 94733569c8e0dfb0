// The virial, the forces and the two energy terms of every force field, against finite differences.
#include "model/brute_force.h"
#include "model/evaluate.h"

enum { COUNT = 48 };

// So small that no pair of these seeded systems crosses a cutoff.
#define STEP 1e-6

// Charged, so that the background counts. Every second modifier comes with the remaining options.
static TestSystem fluid(Method method, MeshMethod mesh, Mixing mixing, Modifier modifier) {
    const BoxShape shape = method == METHOD_EWALD ? BOX_BRICK : BOX_TRICLINIC;
    TestSystem system = test_system_random(method, test_box(shape, 1.85), COUNT, 11);
    ModelSpec *spec = &system.spec;
    system.particles[0] = (Parameters){1.5, 0.3, 0.8};
    spec->mesh_method = mesh;
    spec->switch_distance = 0.5;
    spec->additions.modifier = modifier;
    spec->additions.mixing = mixing;
    if (mixing == MIXING_TABLE) {
        test_system_add_table(&system, 5, true, 3);
        system.types[0] = 2;
    }
    if ((modifier + mixing) % 2) {
        spec->periodic_exceptions = true;
        spec->additions.relative_dielectric = 2.5;
        spec->additions.lj_cutoff = method == METHOD_NO_CUTOFF || method == METHOD_LJPME ? 0 : 0.8;
        spec->additions.full_reaction_field = method != METHOD_NO_CUTOFF && !method_is_ewald_sum(method);
    }
    if (mesh == MESH_BSPLINE) // so coarse that the waves at size / 2 matter
        spec->coulomb_request = spec->dispersion_request = (MeshRequest){3, {6, 8, 11}};
    if (method_is_periodic(method))
        test_system_scatter(&system, 2, 5);
    return system;
}

// Ewald's reciprocal energy in any box. The reference sum refuses a sheared one.
static double wave_energy(const Model *model, const Box *box, const double *positions) {
    const Box reciprocal = box_reciprocal(box);
    const int *limits = model->ewald_limits;
    double energy = 0;
    for (int x = 0; x < limits[0]; x++)
        for (int y = 1 - limits[1]; y < limits[1]; y++)
            for (int z = 1 - limits[2]; z < limits[2]; z++) {
                double k[3], real = 0, imaginary = 0;
                for (int c = 0; c < 3; c++)
                    k[c] = 2 * PI *
                           (x * reciprocal.vectors[0][c] + y * reciprocal.vectors[1][c] +
                            z * reciprocal.vectors[2][c]);
                for (int i = 0; i < COUNT; i++) {
                    const double phase =
                        k[0] * positions[3 * i] + k[1] * positions[3 * i + 1] + k[2] * positions[3 * i + 2];
                    real += model->particles[i].charge * cos(phase);
                    imaginary += model->particles[i].charge * sin(phase);
                }
                const double k2 = k[0] * k[0] + k[1] * k[1] + k[2] * k[2], alpha = model->coulomb.split.alpha;
                if (k2 > 0)
                    energy += (x ? 2 : 1) * exp(-k2 / (4 * alpha * alpha)) / k2 *
                              (real * real + imaginary * imaginary);
            }
    return 2 * PI * model->coulomb_constant / box_volume(box) * energy;
}

// Adds `strain` times coordinate `from` to coordinate `to`. With to <= from the box stays in reduced form.
static double strained_energy(Evaluator *sum, const double *positions, int to, int from, double strain) {
    double moved[3 * COUNT], energy;
    memcpy(moved, positions, sizeof moved);
    for (int i = 0; i < COUNT; i++)
        moved[3 * i + to] += strain * positions[3 * i + from];
    Request request = sum->request;
    request.forces = false;
    for (int i = 0; i < 3; i++)
        request.box.vectors[i][to] += strain * request.box.vectors[i][from];
    if (sum->model->spec.method == METHOD_EWALD && to != from)
        return brute_force_direct(sum->model, &request.box, moved, sum->forces) +
               (request.reciprocal ? wave_energy(sum->model, &request.box, moved) : 0);
    CHECK_OK(reference_evaluate(sum->reference, &request, moved, NULL, &energy));
    return energy;
}

static void check_virial(Evaluator *sum, const double *positions, const Analysis *analysis) {
    for (int from = 0; from < 3; from++)
        for (int to = 0; to <= from; to++) {
            const double rise = strained_energy(sum, positions, to, from, STEP) -
                                strained_energy(sum, positions, to, from, -STEP);
            CHECK_CLOSE(analysis->virial[from][to], -rise / (2 * STEP), 2e-5);
            CHECK(analysis->virial[to][from] == analysis->virial[from][to]);
        }
}

static void check_forces(Evaluator *sum, double *positions, const double *forces) {
    for (int i = 0; i < 3; i++) {
        const double start = positions[i];
        positions[i] = start + STEP;
        const double ahead = evaluate(sum, positions);
        positions[i] = start - STEP;
        CHECK_CLOSE(forces[i], (evaluate(sum, positions) - ahead) / (2 * STEP), 2e-5);
        positions[i] = start;
    }
}

static void check_against_brute_force(const Evaluator *sum, const double *positions, const double *forces,
                                      const Analysis *analysis) {
    double expected_forces[3 * COUNT] = {0};
    Analysis expected = {0};
    brute_force_analyze(sum->model, &sum->request.box, positions, expected_forces, &expected);
    model_analyze_constants(sum->model, &(Request){.box = sum->request.box, .direct = true}, &expected);
    CHECK_CLOSE(analysis->coulomb, expected.coulomb, 1e-9);
    CHECK_CLOSE(analysis->lennard_jones, expected.lennard_jones, 1e-10);
    CHECK_CLOSE(test_rms_difference(forces, expected_forces, COUNT), 0, 1e-9);
    for (int i = 0; i < 9; i++)
        CHECK_CLOSE(analysis->virial[i / 3][i % 3], expected.virial[i / 3][i % 3], 1e-9);
}

static void check_derivatives(TestSystem *system, bool reciprocal) {
    Evaluator sum = evaluator_create(system);
    sum.request.reciprocal = reciprocal;
    double forces[3 * COUNT] = {1}; // to be overwritten
    Analysis analysis = {.coulomb = 1};
    CHECK_OK(reference_analyze(sum.reference, &sum.request, system->positions, forces, &analysis));
    CHECK(analysis.coulomb + analysis.lennard_jones == evaluate(&sum, system->positions));
    CHECK(test_rms_difference(forces, sum.forces, COUNT) == 0);
    if (!reciprocal)
        check_against_brute_force(&sum, system->positions, forces, &analysis);
    check_forces(&sum, system->positions, forces);
    check_virial(&sum, system->positions, &analysis);
    evaluator_free(&sum);
}

static Modifier last_modifier(Method method) {
    if (method == METHOD_NO_CUTOFF)
        return MODIFIER_NONE;
    return method == METHOD_LJPME ? MODIFIER_POTENTIAL_SWITCH : MODIFIER_GROMACS_FORCE_SWITCH;
}

// Reciprocal space knows no modifier, so it is summed under one for each mixing rule.
static void test_derivatives(Method method, MeshMethod mesh) {
    for (Mixing mixing = MIXING_LORENTZ_BERTHELOT; mixing <= MIXING_TABLE; mixing++)
        for (Modifier modifier = MODIFIER_NONE; modifier <= last_modifier(method); modifier++) {
            TestSystem system = fluid(method, mesh, mixing, modifier);
            check_derivatives(&system, false);
            if (method_is_ewald_sum(method) && modifier == last_modifier(method))
                check_derivatives(&system, true);
            test_system_free(&system);
        }
}

static Analysis analysis_of(const TestSystem *system, bool direct, bool reciprocal) {
    Evaluator sum = evaluator_create(system);
    sum.request.direct = direct;
    sum.request.reciprocal = reciprocal;
    Analysis analysis;
    CHECK_OK(reference_analyze(sum.reference, &sum.request, system->positions, NULL, &analysis));
    evaluator_free(&sum);
    return analysis;
}

static double trace(const Analysis *analysis) {
    return analysis->virial[0][0] + analysis->virial[1][1] + analysis->virial[2][2];
}

// Each term is the energy of the system without the other, and the spaces add up.
static void test_terms(Method method) {
    TestSystem system = fluid(method, MESH_BSPLINE, MIXING_GEOMETRIC, MODIFIER_NONE);
    const Analysis whole = analysis_of(&system, true, true), none = analysis_of(&system, false, false);
    const Analysis direct = analysis_of(&system, true, false), reciprocal = analysis_of(&system, false, true);
    CHECK(none.coulomb == 0 && none.lennard_jones == 0 && trace(&none) == 0);
    CHECK(method_is_ewald_sum(method) == (reciprocal.coulomb != 0));
    CHECK_CLOSE(direct.coulomb + reciprocal.coulomb, whole.coulomb, 1e-10);
    CHECK_CLOSE(trace(&direct) + trace(&reciprocal), trace(&whole), 1e-10);
    for (int i = 0; i < COUNT; i++)
        system.particles[i].charge = 0;
    for (int i = 0; i < system.spec.exception_count; i++)
        system.exceptions[i].parameters.charge = 0;
    CHECK_CLOSE(energy_of(&system), whole.lennard_jones, 1e-11);
    test_system_free(&system);
}

// A converged Coulomb sum goes as 1 / length, so the virial's trace is the energy.
static void test_virial_theorem(Method method) {
    TestSystem system = rock_salt(4, 0.46, false);
    system.particles[5].charge = 3;
    system.spec.method = method;
    system.spec.mesh_method = MESH_PROLATE;
    system.spec.tolerance = 1e-8;
    system.spec.additions.relative_dielectric = 4;
    const Analysis analysis = analysis_of(&system, true, true);
    CHECK_CLOSE(trace(&analysis) / analysis.coulomb, 1, 2e-6);
    test_system_free(&system);
}

static void test_failure_changes_nothing(void) {
    TestSystem system = fluid(METHOD_LJPME, MESH_BSPLINE, MIXING_TABLE, MODIFIER_NONE);
    Evaluator sum = evaluator_create(&system);
    Analysis analysis = {.coulomb = 7};
    sum.forces[0] = 7;
    memory_fail_after(2);
    CHECK_FAILS(reference_analyze(sum.reference, &sum.request, system.positions, sum.forces, &analysis),
                STATUS_NO_MEMORY, "memory");
    system.positions[4] = NAN;
    CHECK_FAILS(reference_analyze(sum.reference, &sum.request, system.positions, sum.forces, &analysis),
                STATUS_INVALID, "y of particle 1");
    CHECK(analysis.coulomb == 7 && sum.forces[0] == 7);
    evaluator_free(&sum);
    test_system_free(&system);
}

int main(void) {
    for (Method method = METHOD_NO_CUTOFF; method <= METHOD_LJPME; method++) {
        test_derivatives(method, MESH_BSPLINE);
        test_terms(method);
    }
    test_derivatives(METHOD_PME, MESH_PROLATE);
    test_derivatives(METHOD_LJPME, MESH_PROLATE);
    test_virial_theorem(METHOD_EWALD);
    test_virial_theorem(METHOD_PME);
    test_failure_changes_nothing();
    return 0;
}
