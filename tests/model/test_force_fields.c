// Mixing rules, pair tables, modifiers and dielectrics against their formulas, and updates of a table.
#include "model/brute_force.h"
#include "model/evaluate.h"

#define START 0.6
#define END 0.8

static const int POWERS[] = {12, 6, 4};

static void test_modifier_formulas(int p) {
    const double r = 0.7, h = p / 2.0;
    const double expected[] = {
        [MODIFIER_NONE] = pow(r, -p),
        [MODIFIER_POTENTIAL_SHIFT] = pow(r, -p) - pow(END, -p),
        [MODIFIER_POTENTIAL_SWITCH] = pow(r, -p) / 2,
        [MODIFIER_CHARMM_FORCE_SWITCH] = pow(pow(r, -h) - pow(END, -h), 2) / (1 - pow(START / END, h)),
    };
    for (Modifier modifier = MODIFIER_NONE; modifier <= MODIFIER_CHARMM_FORCE_SWITCH; modifier++) {
        const ModifiedPower term = modified_power(modifier, p, START, END);
        CHECK_CLOSE(modified_power_at(&term, r).energy, expected[modifier], 1e-13);
    }
}

// With the force's slope also continuous at both ends, GROMACS's cubic has no freedom left.
static void test_continuity(Modifier modifier, int p) {
    const ModifiedPower term = modified_power(modifier, p, START, END);
    const double gap = 1e-7, scale = p * pow(START, -p - 2);
    const Interaction before = modified_power_at(&term, START - gap),
                      after = modified_power_at(&term, START + gap);
    CHECK_CLOSE(before.force * pow(START - gap, p + 2), p, 1e-13);
    CHECK_CLOSE(before.energy - after.energy, 2 * gap * START * after.force, 1e-12 * scale);
    CHECK_CLOSE(before.force, after.force, 100 * gap * scale);
    const Interaction last = modified_power_at(&term, END);
    CHECK_CLOSE(last.energy, 0, 1e-14);
    if (modifier_is_switch(modifier))
        CHECK_CLOSE(last.force, 0, 1e-12);
    if (modifier == MODIFIER_POTENTIAL_SWITCH || modifier == MODIFIER_GROMACS_FORCE_SWITCH) {
        CHECK_CLOSE(after.force, p * pow(START + gap, -p - 2), 1e-10 * scale);
        CHECK_CLOSE(modified_power_at(&term, END - gap).force, 0, 1e-10 * scale);
    }
}

// By the midpoint rule, from a distance at which the difference does not yet drown in rounding.
static void test_left_out(Modifier modifier, int p, double start) {
    enum { STEPS = 5000 };
    const ModifiedPower term = modified_power(modifier, p, start, END);
    const double first = start > 0 ? 0.3 : 0, step = (END - first) / STEPS;
    double sum = pow(END, 3 - p) / (p - 3);
    if (first > 0)
        sum += (pow(first, -p) - modified_power_at(&term, first).energy) * pow(first, 3) / 3;
    for (int i = 0; i < STEPS; i++) {
        const double r = first + (i + 0.5) * step;
        sum += r * r * (pow(r, -p) - modified_power_at(&term, r).energy) * step;
    }
    CHECK_CLOSE(modified_power_left_out(&term) / sum, 1, 1e-6);
}

static TestSystem two_atoms(Method method, double r) {
    TestSystem system = test_system_empty(method, test_box(BOX_CUBE, 3), 2, 1);
    system.spec.exception_count = 0;
    system.spec.use_dispersion_correction = false;
    system.spec.switch_distance = START;
    system.particles[0] = (Parameters){0, 0.2, 0.25};
    system.particles[1] = (Parameters){0, 0.45, 1};
    system.exceptions[0].atoms[1] = 1;
    system.positions[3] = r;
    return system;
}

static double lennard_jones(double sigma, double r) {
    return 2 * (pow(sigma / r, 12) - pow(sigma / r, 6));
}

static void test_pair_energies(void) {
    TestSystem system = two_atoms(METHOD_CUTOFF_PERIODIC, 0.7);
    PairAdditions *additions = &system.spec.additions;
    *additions = (PairAdditions){.mixing = MIXING_GEOMETRIC, .lj_cutoff = END};
    CHECK_CLOSE(energy_of(&system), lennard_jones(0.3, 0.7), 1e-15);
    system.spec.use_switch = true; // ends at the Lennard-Jones cutoff
    CHECK_CLOSE(energy_of(&system), lennard_jones(0.3, 0.7) / 2, 1e-15);
    system.spec.use_switch = false;
    additions->lj_cutoff = 0.69;
    CHECK(energy_of(&system) == 0);

    const PairCoefficients other = {1, 1, 1}, cross = {1e-3, 2e-2, 0.3};
    *additions = (PairAdditions){.mixing = MIXING_TABLE,
                                 .type_count = 2,
                                 .types = (int[]){1, 0},
                                 .table = (PairCoefficients[]){other, cross, cross, other}};
    CHECK_CLOSE(energy_of(&system), 1e-3 / pow(0.7, 12) - 2e-2 / pow(0.7, 6) - 0.3 / pow(0.7, 4), 1e-14);

    // An exception knows no table, modifier or Lennard-Jones cutoff.
    additions->modifier = MODIFIER_CHARMM_FORCE_SWITCH;
    additions->lj_cutoff = 0.65;
    system.spec.exception_count = 1;
    system.exceptions[0].parameters = (Parameters){0, 0.35, 0.5};
    CHECK_CLOSE(energy_of(&system), lennard_jones(0.35, 0.7), 1e-15);
    test_system_free(&system);
}

static void test_ljpme_modifiers(void) {
    TestSystem system = two_atoms(METHOD_LJPME, 0.75);
    const double plain = energy_of(&system), switched = plain - lennard_jones(0.325, 0.75) / 2;
    system.spec.additions =
        (PairAdditions){.modifier = MODIFIER_POTENTIAL_SHIFT, .lj_cutoff = system.spec.cutoff};
    CHECK(energy_of(&system) == plain);
    system.spec.additions.modifier = MODIFIER_POTENTIAL_SWITCH;
    CHECK_CLOSE(energy_of(&system), switched, 1e-15);
    system.spec.additions.modifier = MODIFIER_NONE;
    system.spec.use_switch = true;
    CHECK(energy_of(&system) == plain);
    system.spec.ljpme_uses_switch = true;
    CHECK_CLOSE(energy_of(&system), switched, 1e-15);
    test_system_free(&system);
}

static void test_reaction_field(double solvent, double k) {
    TestSystem system = two_atoms(METHOD_CUTOFF_NON_PERIODIC, 0.7);
    system.particles[0] = (Parameters){.charge = 0.5};
    system.particles[1] = (Parameters){.charge = -2};
    system.spec.solvent_dielectric = solvent;
    system.spec.additions = (PairAdditions){.relative_dielectric = 15, .lj_cutoff = 0.5};
    const double unit = COULOMB_CONSTANT / 15, c = 1 / 0.9 + k * 0.81;
    const double field = -unit * (k * 0.49 - c), self = -unit * c * 4.25 / 2;
    CHECK_CLOSE(energy_of(&system), field - unit / 0.7, 1e-13);
    system.spec.additions.full_reaction_field = true;
    CHECK_CLOSE(energy_of(&system), field - unit / 0.7 + self, 1e-13);
    system.spec.exception_count = 1;
    system.exceptions[0].parameters.charge = 3;
    CHECK_CLOSE(energy_of(&system), field + 3 * unit / 0.7 + self, 1e-13);
    system.positions[3] = 1.1;
    CHECK_CLOSE(energy_of(&system), 3 * unit / 1.1 + self, 1e-13);

    // Two excluded charges at one point act as their sum.
    system.exceptions[0].parameters.charge = system.positions[3] = 0;
    CHECK_CLOSE(energy_of(&system), -unit * c * 1.5 * 1.5 / 2, 1e-13);
    test_system_free(&system);
}

static void test_dielectric_scales_ewald_sums(Method method) {
    TestSystem system = rock_salt(4, 0.46, false);
    system.spec.method = method;
    system.particles[0].charge = 2;
    const double vacuum = energy_of(&system);
    system.spec.additions.relative_dielectric = 15;
    CHECK_CLOSE(15 * energy_of(&system) / vacuum, 1, 1e-14);
    test_system_free(&system);
}

enum { COUNT = 30 };

// A table with a type for each particle, filled by a mixing rule, gives that rule's energy.
static void test_table_equals_rule(Method method, Mixing mixing) {
    TestSystem system = test_system_random(method, test_box(BOX_TRICLINIC, 1.9), COUNT, 2);
    system.spec.additions.mixing = mixing;
    Evaluator rule = evaluator_create(&system);
    PairCoefficients table[COUNT * COUNT];
    int types[COUNT];
    for (int i = 0; i < COUNT; i++) {
        types[i] = i;
        system.particles[i].epsilon = 9; // ignored
        for (int j = 0; j < COUNT; j++)
            table[i * COUNT + j] = brute_force_coefficients(rule.model, i, j);
    }
    system.spec.additions =
        (PairAdditions){.mixing = MIXING_TABLE, .type_count = COUNT, .types = types, .table = table};
    CHECK_CLOSE(energy_of(&system), evaluate(&rule, system.positions), 1e-11);
    evaluator_free(&rule);
    test_system_free(&system);
}

// N^2 / 2V times the mean over the pairs, each particle's with itself included, of the integral left out.
static void test_dispersion_correction(Mixing mixing, Modifier modifier) {
    TestSystem system = test_system_random(METHOD_PME, test_box(BOX_CUBE, 2), COUNT, 3);
    system.spec.additions = (PairAdditions){.mixing = mixing, .modifier = modifier, .lj_cutoff = END};
    system.spec.switch_distance = START;
    if (mixing == MIXING_TABLE)
        test_system_add_table(&system, 4, true, 4);
    Evaluator sum = evaluator_create(&system);
    double left_out[3], mean = 0;
    for (int n = 0; n < 3; n++) {
        const ModifiedPower term = modified_power(modifier, POWERS[n], START, END);
        left_out[n] = 4 * PI * modified_power_left_out(&term);
    }
    for (int i = 0; i < COUNT; i++)
        for (int j = 0; j <= i; j++) {
            const PairCoefficients pair = brute_force_coefficients(sum.model, i, j);
            mean += (pair.c12 * left_out[0] - pair.c6 * left_out[1] - pair.c4 * left_out[2]) /
                    (COUNT * (COUNT + 1) / 2.0);
        }
    CHECK_CLOSE(model_constant_energy(sum.model, &(Request){.box = sum.request.box, .direct = true}) /
                    (COUNT * COUNT / 16.0 * mean),
                1, 1e-12);
    evaluator_free(&sum);
    test_system_free(&system);
}

static TestSystem typed_system(Method method, bool with_c4) {
    TestSystem system = test_system_random(method, test_box(BOX_CUBE, 1.9), COUNT, 5);
    test_system_add_table(&system, 3, with_c4, 6);
    for (int i = 0; i < COUNT; i++)
        system.types[i] = i >= 10 && i < 20 ? 2 : i % 2;
    return system;
}

static void check_update(Evaluator *sum, const TestSystem *system, bool table, int particles) {
    CHECK_OK(test_update_all(sum->model, &system->spec));
    CHECK(sum->model->change.table == table && sum->model->change.particles.count == particles);
    CHECK(evaluate(sum, system->positions) == energy_of(system));
}

static void test_table_updates(Method method) {
    TestSystem system = typed_system(method, true);
    Evaluator sum = evaluator_create(&system);
    check_update(&sum, &system, false, 0);
    system.table[1].c12 = system.table[3].c12 = 1e-7;
    check_update(&sum, &system, true, 0);
    system.table[8].c6 *= 2;
    check_update(&sum, &system, true, 10);
    system.types[25] = 2;
    system.particles[4].charge = 1;
    check_update(&sum, &system, false, 2);
    for (int i = 0; i < 9; i++)
        system.table[i].c4 = 0;
    check_update(&sum, &system, true, 0);
    system.table[4].c4 = 0.01; // it had such terms at first
    check_update(&sum, &system, true, 0);
    evaluator_free(&sum);
    test_system_free(&system);
}

static void check_update_refused(Evaluator *sum, TestSystem *system, double energy, const char *words) {
    CHECK_FAILS(test_update_all(sum->model, &system->spec), STATUS_INVALID, words);
    test_system_free(system);
    *system = typed_system(METHOD_CUTOFF_PERIODIC, false);
    CHECK(!sum->model->change.table && evaluate(sum, system->positions) == energy);
}

#define CHECK_UPDATE_REFUSED(edit, words) ((edit), check_update_refused(&sum, &system, energy, words))

static void test_bad_updates(void) {
    TestSystem system = typed_system(METHOD_CUTOFF_PERIODIC, false);
    Evaluator sum = evaluator_create(&system);
    const double energy = evaluate(&sum, system.positions);
    PairAdditions *additions = &system.spec.additions;
    CHECK_UPDATE_REFUSED(system.table[4].c4 = 1, "r^-4 term");
    CHECK_UPDATE_REFUSED(system.table[1].c6 = 1, "not symmetric");
    CHECK_UPDATE_REFUSED(system.table[4].c12 = 1e308, "dispersion correction is infinite");
    CHECK_UPDATE_REFUSED(system.types[29] = 3, "particle 29 has the type 3");
    CHECK_UPDATE_REFUSED(additions->type_count = 2, "number of types");
    CHECK_UPDATE_REFUSED(additions->mixing = MIXING_GEOMETRIC, "mixing rule");
    CHECK_UPDATE_REFUSED(additions->modifier = MODIFIER_POTENTIAL_SHIFT, "modifier");
    CHECK_UPDATE_REFUSED(additions->lj_cutoff = END, "Lennard-Jones cutoff");
    CHECK_UPDATE_REFUSED(additions->relative_dielectric = 2, "relative dielectric");
    CHECK_UPDATE_REFUSED(additions->full_reaction_field = true, "full reaction field");
    evaluator_free(&sum);
    test_system_free(&system);
}

// The self term has to follow the offsets.
static void test_charge_offset_with_table(void) {
    TestSystem system = typed_system(METHOD_CUTOFF_PERIODIC, true);
    system.spec.additions.full_reaction_field = true;
    system.spec.global_count = system.spec.particle_offset_count = 1;
    system.spec.global_defaults = (double[]){0};
    system.spec.particle_offsets = (Offset[]){{.target = 12, .scale.charge = 0.5}};
    Evaluator sum = evaluator_create(&system);
    CHECK_OK(model_set_globals(sum.model, (double[]){4}));
    system.particles[12].charge += 2;
    CHECK_CLOSE(evaluate(&sum, system.positions), energy_of(&system), 1e-11);
    evaluator_free(&sum);
    test_system_free(&system);
}

int main(void) {
    for (int n = 0; n < 3; n++) {
        test_modifier_formulas(POWERS[n]);
        test_left_out(MODIFIER_NONE, POWERS[n], START);
        for (Modifier modifier = MODIFIER_POTENTIAL_SHIFT; modifier <= MODIFIER_GROMACS_FORCE_SWITCH;
             modifier++) {
            test_continuity(modifier, POWERS[n]);
            test_left_out(modifier, POWERS[n], START);
        }
    }
    test_left_out(MODIFIER_GROMACS_FORCE_SWITCH, 4, 0);
    test_pair_energies();
    test_ljpme_modifiers();
    test_reaction_field(60, 45.0 / 135 / 0.729);
    test_reaction_field(INFINITY, 0.5 / 0.729);
    test_reaction_field(15, 0);
    test_dielectric_scales_ewald_sums(METHOD_EWALD);
    for (Method method = METHOD_PME; method <= METHOD_LJPME; method++) {
        test_dielectric_scales_ewald_sums(method);
        test_table_equals_rule(method, MIXING_LORENTZ_BERTHELOT);
        test_table_equals_rule(method, MIXING_GEOMETRIC);
        test_table_updates(method);
    }
    for (Mixing mixing = MIXING_LORENTZ_BERTHELOT; mixing <= MIXING_TABLE; mixing++)
        for (Modifier modifier = MODIFIER_NONE; modifier <= MODIFIER_GROMACS_FORCE_SWITCH; modifier++)
            test_dispersion_correction(mixing, modifier);
    test_bad_updates();
    test_charge_offset_with_table();
    return 0;
}
