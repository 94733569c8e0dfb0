// Bad definitions, boxes and coordinates are refused by name.
#include "model/evaluate.h"

#include <limits.h>

static TestSystem valid_system(Method method) {
    TestSystem system = test_system_empty(method, test_box(BOX_CUBE, 2), 4, 3);
    for (int i = 0; i < 4; i++) {
        system.particles[i] = (Parameters){1, 0.2, 1};
        system.positions[3 * i] = 0.4 * i;
    }
    for (int i = 0; i < 3; i++)
        system.exceptions[i] = (Exception){.atoms = {i + 1, i}};
    return system;
}

static void check_refused(TestSystem *system, Status expected, const char *words) {
    Model *model;
    CHECK_FAILS(model_create(&system->spec, &model), expected, words);
    CHECK(!model);
    test_system_free(system);
}

// The edit works on `s`.
#define CHECK_REFUSED(method, edit, expected, words)                                                         \
    do {                                                                                                     \
        TestSystem s = valid_system(method);                                                                 \
        edit;                                                                                                \
        check_refused(&s, expected, words);                                                                  \
    } while (0)

#define CHECK_INVALID(edit, words) CHECK_REFUSED(METHOD_LJPME, edit, STATUS_INVALID, words)

static void test_parameters(void) {
    CHECK_INVALID(s.particles[2].sigma = -0.1, "sigma of particle 2 is negative");
    CHECK_INVALID(s.particles[3].epsilon = -0.1, "epsilon of particle 3 is negative");
    CHECK_INVALID(s.particles[1].charge = NAN, "charge of particle 1 is not finite");
    CHECK_INVALID(s.particles[1].sigma = INFINITY, "sigma of particle 1 is not finite");
    CHECK_INVALID(s.exceptions[1].parameters.epsilon = NAN, "epsilon of exception 1 is not finite");
    CHECK_INVALID(s.exceptions[2].parameters.sigma = -1, "sigma of exception 2 is negative");
    CHECK_INVALID(s.exceptions[1].atoms[0] = 4, "exception 1 has the particle index 4");
    CHECK_INVALID(s.exceptions[1].atoms[1] = -1, "exception 1 has the particle index -1");
    CHECK_INVALID(s.exceptions[1].atoms[1] = 2, "exception 1 pairs particle 2 with itself");
    CHECK_INVALID(s.exceptions[2].atoms[0] = 1, "(1 and 2) are specified for particles 1 and 2");
    CHECK_INVALID(s.spec.particles = NULL, "particles is missing");
    CHECK_INVALID(s.spec.exception_count = -1, "number of exceptions is negative");
}

static void add_offset(ModelSpec *spec, const Offset *offset, const double *global) {
    spec->global_count = spec->particle_offset_count = spec->exception_offset_count = 1;
    spec->global_defaults = global;
    spec->particle_offsets = spec->exception_offsets = offset;
}

static void test_offsets(void) {
    const double two = 2, infinite = INFINITY;
    const Offset offsets[] = {
        {.target = 4}, {.target = 3}, {.global = 1}, {.scale.sigma = NAN}, {.scale.epsilon = -1}};
    CHECK_INVALID(add_offset(&s.spec, &offsets[0], &two), "particle offset 0 has the target index 4");
    CHECK_INVALID(add_offset(&s.spec, &offsets[1], &two), "exception offset 0 has the target index 3");
    CHECK_INVALID(add_offset(&s.spec, &offsets[2], &two), "uses global parameter 1");
    CHECK_INVALID(add_offset(&s.spec, &offsets[3], &two), "sigma of particle offset 0 is not finite");
    CHECK_INVALID(add_offset(&s.spec, &offsets[4], &two), "epsilon of particle 0 negative");
    CHECK_INVALID(add_offset(&s.spec, &offsets[4], &infinite), "global parameter 0 is not finite");
}

static void test_settings(void) {
    CHECK_INVALID(s.spec.method = (Method)6, "nonbonded method 6");
    CHECK_INVALID(s.spec.mesh_method = (MeshMethod)3, "mesh method 3");
    CHECK_INVALID(s.spec.cutoff = 0, "cutoff");
    CHECK_INVALID(s.spec.cutoff = NAN, "cutoff");
    CHECK_INVALID(s.spec.cutoff = 1.001, "half the periodic box");
    CHECK_INVALID(s.spec.default_box.vectors[2][1] = NAN, "box vector 2 is NaN");
    CHECK_INVALID(s.spec.default_box.vectors[0][1] = 0.1, "reduced form");
    CHECK_INVALID(s.spec.tolerance = 0, "tolerance");
    CHECK_INVALID(s.spec.tolerance = 0.5, "tolerance");
    CHECK_INVALID((s.spec.use_switch = true, s.spec.switch_distance = 0.9), "switching distance");
    CHECK_INVALID((s.spec.use_switch = true, s.spec.switch_distance = -0.1), "switching distance");
    CHECK_INVALID(s.spec.coulomb_request.alpha = -1, "the PME alpha");
    CHECK_INVALID(s.spec.dispersion_request.alpha = 2, "LJPME mesh needs at least");
    CHECK_INVALID((s.spec.mesh_method = MESH_PROLATE, s.spec.coulomb_request = (MeshRequest){3, {9, 9, 9}}),
                  "explicit PME parameters");
    CHECK_REFUSED(METHOD_PME, (s.spec.mesh_method = MESH_PROLATE, s.spec.tolerance = 1e-11),
                  STATUS_UNSUPPORTED, "tolerance");
    CHECK_REFUSED(METHOD_PME, s.spec.use_switch = true, STATUS_INVALID, "dispersion correction is infinite");
    CHECK_REFUSED(METHOD_EWALD, s.spec.default_box.vectors[1][0] = 0.1, STATUS_INVALID, "triclinic");
    CHECK_REFUSED(METHOD_CUTOFF_PERIODIC, s.spec.solvent_dielectric = -0.5, STATUS_INVALID, "dielectric");
}

#define CHECK_ADDITIONS(method, words, ...)                                                                  \
    CHECK_REFUSED(method, (s.spec.additions = (PairAdditions){__VA_ARGS__}), STATUS_INVALID, words)

static void test_added_settings(void) {
    CHECK_ADDITIONS(METHOD_PME, "mixing rule 3", .mixing = (Mixing)3);
    CHECK_ADDITIONS(METHOD_PME, "modifier 5", .modifier = (Modifier)5);
    CHECK_ADDITIONS(METHOD_NO_CUTOFF, "potential shift needs a cutoff", .modifier = MODIFIER_POTENTIAL_SHIFT);
    CHECK_ADDITIONS(METHOD_NO_CUTOFF, "potential switch needs a cutoff",
                    .modifier = MODIFIER_POTENTIAL_SWITCH);
    CHECK_ADDITIONS(METHOD_NO_CUTOFF, "NoCutoff can't have a Lennard-Jones cutoff", .lj_cutoff = 0.5);
    CHECK_ADDITIONS(METHOD_LJPME, "LJPME can't be used with the CHARMM",
                    .modifier = MODIFIER_CHARMM_FORCE_SWITCH);
    CHECK_ADDITIONS(METHOD_LJPME, "LJPME can't be used with the GROMACS",
                    .modifier = MODIFIER_GROMACS_FORCE_SWITCH);
    CHECK_ADDITIONS(METHOD_LJPME, "LJPME can't have a Lennard-Jones cutoff", .lj_cutoff = 0.8);
    CHECK_ADDITIONS(METHOD_PME, "switching distance above 0", .modifier = MODIFIER_CHARMM_FORCE_SWITCH);
    CHECK_ADDITIONS(METHOD_PME, "at most the cutoff", .lj_cutoff = 0.91);
    const double bad[] = {-1, NAN, INFINITY};
    for (int i = 0; i < 3; i++) {
        CHECK_ADDITIONS(METHOD_PME, "Lennard-Jones cutoff must be", .lj_cutoff = bad[i]);
        CHECK_ADDITIONS(METHOD_PME, "relative dielectric", .relative_dielectric = bad[i]);
    }
    CHECK_ADDITIONS(METHOD_NO_CUTOFF, "full reaction field", .full_reaction_field = true);
    CHECK_ADDITIONS(METHOD_EWALD, "full reaction field", .full_reaction_field = true);
    CHECK_INVALID((s.spec.use_switch = true, s.spec.additions.modifier = MODIFIER_POTENTIAL_SHIFT),
                  "potential shift conflicts with the switching function");
    CHECK_REFUSED(METHOD_PME,
                  (s.spec.switch_distance = s.spec.additions.lj_cutoff = 0.8,
                   s.spec.additions.modifier = MODIFIER_GROMACS_FORCE_SWITCH),
                  STATUS_INVALID, "below the Lennard-Jones cutoff");
    CHECK_REFUSED(METHOD_CUTOFF_PERIODIC, s.spec.solvent_dielectric = NAN, STATUS_INVALID, "dielectric");
}

#define CHECK_TABLE(edit, words) CHECK_INVALID((test_system_add_table(&s, 3, true, 1), edit), words)

static void test_tables(void) {
    CHECK_TABLE(s.table[5].c12 = 1, "not symmetric: the C12 of types 1 and 2");
    CHECK_TABLE(s.table[6].c4 = 1, "not symmetric: the C4 of types 0 and 2");
    CHECK_TABLE(s.table[7].c6 = NAN, "C6 of types 1 and 2 is not finite");
    CHECK_TABLE(s.table[0].c12 = INFINITY, "C12 of types 0 and 0 is not finite");
    CHECK_TABLE(s.types[2] = 3, "particle 2 has the type 3");
    CHECK_TABLE(s.types[3] = -1, "particle 3 has the type -1");
    CHECK_TABLE(s.spec.additions.types = NULL, "types is missing");
    CHECK_TABLE(s.spec.additions.table = NULL, "needs a pair table");
    CHECK_TABLE(s.spec.additions.type_count = 0, "needs a pair table");
    CHECK_TABLE(s.spec.additions.mixing = MIXING_GEOMETRIC, "mixing rule does not use one");
    CHECK_REFUSED(
        METHOD_PME,
        (s.spec.additions = (PairAdditions){.mixing = MIXING_TABLE, .type_count = MODEL_MAX_TYPES + 1}),
        STATUS_LIMIT, "types; the limit");
    const double one = 1;
    const Offset sigma = {.scale.sigma = -0.3}, epsilon = {.scale.epsilon = 1};
    CHECK_TABLE(add_offset(&s.spec, &sigma, &one), "particle offset 0 changes a sigma or an epsilon");
    CHECK_TABLE(add_offset(&s.spec, &epsilon, &one), "particle offset 0 changes a sigma or an epsilon");
    CHECK_INVALID((s.spec.additions.mixing = MIXING_GEOMETRIC, add_offset(&s.spec, &sigma, &one)),
                  "sigma of particle 0 negative");
}

static void test_limits(void) {
    CHECK_REFUSED(METHOD_PME, s.spec.particle_count = INT_MAX, STATUS_LIMIT, "particles; the limit");
    CHECK_REFUSED(METHOD_PME, s.spec.exception_count = INT_MAX, STATUS_LIMIT, "exceptions; the limit");
    CHECK_REFUSED(METHOD_PME, s.spec.tolerance = 1e-300, STATUS_LIMIT, "limit");
    CHECK_REFUSED(METHOD_PME, (s.spec.coulomb_request = (MeshRequest){3, {INT_MAX, 9, 9}}), STATUS_LIMIT,
                  "limit");
    CHECK_REFUSED(METHOD_LJPME, (s.spec.dispersion_request = (MeshRequest){3, {2048, 2048, 1024}}),
                  STATUS_LIMIT, "2048 x 2048 x 1024");
    const double widths[] = {3e3, 1e100};
    for (int i = 0; i < 2; i++) {
        const Box box = test_box(BOX_CUBE, widths[i]);
        CHECK_REFUSED(METHOD_PME, s.spec.default_box = box, STATUS_LIMIT, "limit");
        CHECK_REFUSED(METHOD_PME, (s.spec.default_box = box, s.spec.mesh_method = MESH_AUTO), STATUS_LIMIT,
                      "limit");
    }
    CHECK_REFUSED(METHOD_EWALD, s.spec.default_box = test_box(BOX_CUBE, 1e3), STATUS_LIMIT, "wave vectors");
}

static void test_ignored_settings(void) {
    TestSystem system = valid_system(METHOD_NO_CUTOFF);
    const double energy = energy_of(&system);
    system.spec.cutoff = system.spec.tolerance = system.spec.solvent_dielectric = NAN;
    system.spec.default_box = (Box){0};
    system.spec.use_switch = system.spec.periodic_exceptions = true;
    CHECK(energy_of(&system) == energy);
    test_system_free(&system);
}

static void check_evaluation_refused(Evaluator *sum, const Box *box, const double *positions,
                                     const char *words) {
    double forces[12] = {0}, energy;
    Request request = sum->request;
    request.box = *box;
    CHECK_FAILS(reference_evaluate(sum->reference, &request, positions, forces, &energy), STATUS_INVALID,
                words);
    CHECK(test_rms_difference(forces, NULL, 4) == 0);
}

static void test_evaluation(Method method) {
    TestSystem system = valid_system(method);
    Evaluator sum = evaluator_create(&system);
    const double energy = evaluate(&sum, system.positions), bad[] = {NAN, -INFINITY, 1e30};
    for (int i = 0; i < 3; i++) {
        system.positions[7] = bad[i];
        double forces[12] = {0}, found = 0;
        CHECK_OK(reference_evaluate(sum.reference, &sum.request, system.positions, forces, &found));
        CHECK(isnan(found) && isnan(forces[0]) && isnan(forces[11]));
        CHECK_FAILS(reference_analyze(sum.reference, &sum.request, system.positions, NULL, &(Analysis){0}),
                    STATUS_INVALID, "NaN or infinite: y of particle 2");
    }
    system.positions[7] = 0;
    const Box small = test_box(BOX_CUBE, 1.79), skewed = test_box(BOX_TRICLINIC, 2);
    if (method_is_periodic(method))
        check_evaluation_refused(&sum, &small, system.positions, "less than twice the nonbonded cutoff");
    if (method == METHOD_EWALD)
        check_evaluation_refused(&sum, &skewed, system.positions, "triclinic");
    CHECK(evaluate(&sum, system.positions) == energy);
    evaluator_free(&sum);
    test_system_free(&system);
}

int main(void) {
    test_parameters();
    test_offsets();
    test_settings();
    test_added_settings();
    test_tables();
    test_limits();
    test_ignored_settings();
    for (Method method = METHOD_NO_CUTOFF; method <= METHOD_LJPME; method++)
        test_evaluation(method);
    return 0;
}
