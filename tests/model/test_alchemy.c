// Soft cores against their formulas; derivatives, virials and state energies against the energy; updates
// against new models.
#include "model/alchemical.h"
#include "model/alchemy/perturbation.h"
#include "model/evaluate.h"

enum { COUNT = 90, STATES = 6 };

typedef struct Fixture {
    TestSystem system;
    TestAlchemy alchemy;
} Fixture;

static const struct {
    Method method;
    Mixing mixing;
    Modifier modifier;
} CASES[] = {
    {METHOD_NO_CUTOFF, MIXING_LORENTZ_BERTHELOT, MODIFIER_NONE},
    {METHOD_CUTOFF_NON_PERIODIC, MIXING_GEOMETRIC, MODIFIER_POTENTIAL_SWITCH},
    {METHOD_CUTOFF_PERIODIC, MIXING_TABLE, MODIFIER_POTENTIAL_SHIFT},
    {METHOD_EWALD, MIXING_GEOMETRIC, MODIFIER_GROMACS_FORCE_SWITCH},
    {METHOD_PME, MIXING_LORENTZ_BERTHELOT, MODIFIER_POTENTIAL_SWITCH},
    {METHOD_PME, MIXING_TABLE, MODIFIER_CHARMM_FORCE_SWITCH},
    {METHOD_LJPME, MIXING_LORENTZ_BERTHELOT, MODIFIER_POTENTIAL_SWITCH},
    {METHOD_LJPME, MIXING_GEOMETRIC, MODIFIER_NONE},
};

enum { CASE_COUNT = sizeof CASES / sizeof *CASES, PME_CASE = 4, TABLE_CASE = 5 };

static void set_up_plain(Fixture *f, int index) {
    const Method method = CASES[index].method;
    f->system = test_system_random(method, test_box(method == METHOD_EWALD ? BOX_BRICK : BOX_TRICLINIC, 1.9),
                                   COUNT, (uint64_t)index);
    if (CASES[index].mixing == MIXING_TABLE)
        test_system_add_table(&f->system, 4, false, 1);
    ModelSpec *spec = &f->system.spec;
    spec->additions.mixing = CASES[index].mixing;
    spec->additions.modifier = CASES[index].modifier;
    spec->additions.full_reaction_field = method == METHOD_CUTOFF_PERIODIC;
    spec->switch_distance = 0.5;
    spec->use_dispersion_correction = true;
}

static void set_up(Fixture *f, int index) {
    set_up_plain(f, index);
    test_alchemy_add(&f->alchemy, &f->system, (uint64_t)index);
}

static void tear_down(Fixture *f) {
    test_alchemy_free(&f->alchemy);
    test_system_free(&f->system);
}

static double energy_at(Evaluator *sum, const double *positions, const double *globals) {
    CHECK_OK(model_set_globals(sum->model, globals));
    return evaluate(sum, positions);
}

static double plain_lj(double r, double sigma, double epsilon) {
    return 4 * epsilon * (pow(sigma / r, 12) - pow(sigma / r, 6));
}

static void test_formulas(void) {
    const PairEnds ends = {{0.3, 0.4}, {4 * 0.5, 4 * 0.9}};
    const double globals[] = {0.4, 0.25}, sigma = 0.325, epsilon = 0.6, step = 1e-5;
    Coupling coupling = {.globals = {0, 1, NO_GLOBAL, NO_GLOBAL, NO_GLOBAL, NO_GLOBAL},
                         .constants = {1, 0, 0.7, 2, 3, 4}};
    SoftCore beutler, gapsys;
    CHECK_OK(soft_core_evaluate(&coupling, 0, globals, &beutler));
    coupling.kind = SOFT_CORE_GAPSYS;
    CHECK_OK(soft_core_evaluate(&coupling, 0, globals, &gapsys));
    const double joint = 0.7 * sigma * pow(26.0 / 7 * pow(0.6, 3), 1.0 / 6),
                 at_joint = plain_lj(joint, sigma, epsilon);
    const double before = plain_lj(joint - step, sigma, epsilon),
                 after = plain_lj(joint + step, sigma, epsilon);
    for (int i = 0; i < 20; i++) {
        const double r = 0.03 * i, softened = sigma * pow(0.7 * pow(0.6, 3) + pow(r / sigma, 4), 0.25);
        CHECK_CLOSE(soft_pair(&beutler, &ends, r * r, &NO_RESHAPING).term.energy,
                    0.16 * plain_lj(softened, sigma, epsilon), 1e-11);
        const double t = (r - joint) / step;
        const double parabola =
            at_joint + t * (after - before) / 2 + t * t * (after + before - 2 * at_joint) / 2;
        const double expected = 0.16 * (r < joint ? parabola : plain_lj(r, sigma, epsilon));
        CHECK_CLOSE(soft_pair(&gapsys, &ends, r * r, &NO_RESHAPING).term.energy, expected,
                    1e-6 * fabs(expected));
    }
}

// Fully coupled, the soft particles' path and their correction give what the others' do.
static void test_coupled_end_is_plain(int index) {
    Fixture f;
    set_up_plain(&f, index);
    const double expected = energy_of(&f.system);
    test_alchemy_add(&f.alchemy, &f.system, 1);
    f.system.spec.particle_offset_count = f.system.spec.exception_offset_count = 0;
    f.system.spec.alchemy.coupling_count = f.system.spec.method != METHOD_LJPME;
    f.alchemy.defaults[GLOBAL_SCALE] = 1;
    CHECK_CLOSE(energy_of(&f.system), expected, 1e-8);
    tear_down(&f);
}

// One-sided towards the middle, so that it works at the ends.
static double slope_at(Evaluator *sum, const double *positions, const double *globals, int global) {
    const double step = globals[global] < 0.5 ? 1e-6 : -1e-6;
    double moved[TEST_GLOBALS], energies[3];
    memcpy(moved, globals, sizeof moved);
    for (int i = 0; i < 3; i++) {
        moved[global] = globals[global] + i * step;
        energies[i] = energy_at(sum, positions, moved);
    }
    return (4 * energies[1] - 3 * energies[0] - energies[2]) / (2 * step);
}

static void check_derivatives(Evaluator *sum, const double *positions, const double *globals) {
    double derivatives[TEST_GLOBALS];
    energy_at(sum, positions, globals);
    memcpy(derivatives, reference_derivatives(sum->reference), sizeof derivatives);
    for (int global = 0; global < TEST_GLOBALS; global++)
        CHECK_CLOSE(derivatives[global], slope_at(sum, positions, globals, global),
                    3e-5 + 1e-6 * fabs(derivatives[global]));
}

static void check_forces(Evaluator *sum, double *positions) {
    double forces[3 * COUNT];
    evaluate(sum, positions);
    memcpy(forces, sum->forces, sizeof forces);
    for (int i = 0; i < 3 * 24; i += 13) {
        const double own = positions[i], step = 1e-6;
        positions[i] = own - step;
        const double before = evaluate(sum, positions);
        positions[i] = own + step;
        CHECK_CLOSE(forces[i], (before - evaluate(sum, positions)) / (2 * step), 1e-4);
        positions[i] = own;
    }
}

static void test_derivatives_and_states(int index) {
    Fixture f;
    set_up(&f, index);
    double *positions = f.system.positions;
    Evaluator sum = evaluator_create(&f.system);
    double states[STATES][TEST_GLOBALS] = {{0, 0, 0, 0}, {1, 1, 1, 1}}, differences[STATES];
    uint64_t state = (uint64_t)index;
    for (int i = 2; i < STATES; i++)
        test_alchemy_draw_state(states[i], &state);
    check_forces(&sum, positions);
    const Request parts[] = {sum.request,
                             {.box = sum.request.box, .coupling_groups = 1 << TEST_COUPLING_GROUP},
                             {.box = sum.request.box, .direct = true},
                             {.box = sum.request.box, .reciprocal = true}};
    double rest = 0;
    for (int part = 0; part < 4; part++) {
        sum.request = parts[part];
        for (int i = part > 0 ? 2 : 0; i < 3; i++)
            check_derivatives(&sum, positions, states[i]);
        const double present = energy_at(&sum, positions, f.alchemy.defaults);
        rest += part == 0 ? present : -present;
        CHECK_OK(
            reference_state_energies(sum.reference, &sum.request, positions, *states, STATES, differences));
        CHECK(evaluate(&sum, positions) == present);
        for (int i = 0; i < STATES; i++)
            CHECK_CLOSE(present + differences[i], energy_at(&sum, positions, states[i]), 1e-8);
    }
    CHECK_CLOSE(rest, 0, 1e-9);
    evaluator_free(&sum);
    tear_down(&f);
}

static void test_updates(int index) {
    Fixture f;
    set_up(&f, index);
    Evaluator sum = evaluator_create(&f.system);
    evaluate(&sum, f.system.positions);
    for (int round = 0; round < 4; round++) {
        const int particles[] = {2 + round, 70};
        f.system.particles[particles[0]].sigma *= 0.9;
        f.system.particles[particles[1]] = (Parameters){0.1 * round, 0.2, round % 2};
        f.alchemy.particle_offsets[1].scale.charge += 0.1;
        if (round > 1) {
            f.alchemy.couplings[0].constants[KNOB_ALPHA] *= 0.9;
            f.alchemy.particle_ends[1].epsilon += 0.1;
            f.alchemy.exception_ends[0].sigma *= 0.9;
        }
        if (round > 1 && f.system.types)
            f.system.types[round] = f.system.types[60] = round;
        CHECK_OK(
            model_update(sum.model, &f.system.spec, &(UpdateScope){{particles, 2}, {NULL, 0}, round > 1}));
        CHECK(sum.model->change.particles.count <= 6);
        CHECK_CLOSE(evaluate(&sum, f.system.positions), energy_of(&f.system), 1e-10);
    }
    evaluator_free(&sum);
    tear_down(&f);
}

// A root of a parameter that reaches zero, or of lambda, has no slope there.
static void test_infinite_derivatives(void) {
    Fixture f;
    set_up(&f, PME_CASE);
    f.system.particles[1].epsilon = 0;
    f.alchemy.particle_offsets[1] = (Offset){GLOBAL_CHARGE, 1, {0, 0, 1}};
    f.alchemy.couplings[0].constants[KNOB_A] = 0.5;
    Evaluator sum = evaluator_create(&f.system);
    CHECK(isfinite(energy_at(&sum, f.system.positions, (double[]){0, 0.5, 0, 0.5})));
    const double *derivatives = reference_derivatives(sum.reference);
    CHECK(isnan(derivatives[GLOBAL_SCALE]) && isnan(derivatives[GLOBAL_CHARGE]));
    CHECK(isfinite(derivatives[GLOBAL_MIX]) && isfinite(derivatives[GLOBAL_OTHER]));

    const double states[][TEST_GLOBALS] = {{0.5, 0.5, 0.5, 0.5}, {-0.1, 0, 0, 0}};
    const double before = evaluate(&sum, f.system.positions);
    CHECK_FAILS(
        reference_state_energies(sum.reference, &sum.request, f.system.positions, *states, 2, (double[2]){0}),
        STATUS_INVALID, "state 1: the scale parameter of coupling 0 is -0.1");
    CHECK(evaluate(&sum, f.system.positions) == before);
    evaluator_free(&sum);
    tear_down(&f);
}

#define CHECK_REFUSED(index, edit, status, words)                                                            \
    do {                                                                                                     \
        Fixture f;                                                                                           \
        Model *model = NULL;                                                                                 \
        set_up(&f, index);                                                                                   \
        edit;                                                                                                \
        CHECK_FAILS(model_create(&f.system.spec, &model), status, words);                                    \
        tear_down(&f);                                                                                       \
    } while (0)

static void test_refusals(void) {
    CHECK_REFUSED(PME_CASE, f.system.spec.method = METHOD_LJPME, STATUS_UNSUPPORTED, "LJPME");
    CHECK_REFUSED(PME_CASE, f.alchemy.subsets[5] = 64, STATUS_INVALID, "particle 5 has the subset 64");
    CHECK_REFUSED(PME_CASE, f.alchemy.couplings[3].subsets[1] = 0, STATUS_INVALID, "couplings 0 and 3");
    CHECK_REFUSED(PME_CASE, f.alchemy.couplings[1].constants[KNOB_C] = 0, STATUS_INVALID, "coupling 1 has");
    CHECK_REFUSED(PME_CASE, f.alchemy.couplings[1].globals[KNOB_B] = 2, STATUS_UNSUPPORTED, "exponent");
    CHECK_REFUSED(PME_CASE, f.alchemy.particle_ends[1].sigma = NAN, STATUS_INVALID,
                  "end state of particle 3");
    CHECK_REFUSED(PME_CASE, f.alchemy.particle_offsets[0].scale.sigma = 1, STATUS_INVALID,
                  "particle 0 has both");
    CHECK_REFUSED(TABLE_CASE, f.system.spec.alchemy.particle_end_count = 1, STATUS_INVALID, "pair table");
    CHECK_REFUSED(TABLE_CASE, f.system.table[5].c6 = 0, STATUS_UNSUPPORTED, "no sigma and epsilon");
}

#define CHECK_UPDATE_REFUSED(edit, words)                                                                    \
    do {                                                                                                     \
        Fixture f;                                                                                           \
        set_up(&f, PME_CASE);                                                                                \
        Evaluator sum = evaluator_create(&f.system);                                                         \
        edit;                                                                                                \
        check_update_refused(&f, &sum, words);                                                               \
    } while (0)

static void check_update_refused(Fixture *f, Evaluator *sum, const char *words) {
    const double energy = evaluate(sum, f->system.positions);
    f->alchemy.particle_ends[0].epsilon = 5;
    CHECK_FAILS(test_update_all(sum->model, &f->system.spec), STATUS_INVALID, words);
    CHECK(evaluate(sum, f->system.positions) == energy);
    evaluator_free(sum);
    tear_down(f);
}

static void test_bad_updates(void) {
    CHECK_UPDATE_REFUSED(f.alchemy.subsets[50] = 1, "subset of a particle");
    CHECK_UPDATE_REFUSED(f.alchemy.couplings[0].group = 1, "set of couplings");
    CHECK_UPDATE_REFUSED(f.system.spec.alchemy.derivative_count--, "set of derivatives");
    CHECK_UPDATE_REFUSED(f.system.spec.alchemy.particle_end_count--, "particles with an end state");
    CHECK_UPDATE_REFUSED(f.alchemy.couplings[0].constants[KNOB_ALPHA] = -1, "coupling 0 has");
}

int main(void) {
    test_formulas();
    for (int index = 0; index < CASE_COUNT; index++) {
        printf("case %d\n", index);
        test_coupled_end_is_plain(index);
        test_derivatives_and_states(index);
        test_updates(index);
    }
    test_infinite_derivatives();
    test_refusals();
    test_bad_updates();
    return 0;
}
