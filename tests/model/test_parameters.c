// Offsets, updates and the dispersion correction.
#include "model/evaluate.h"

typedef struct Fixture {
    TestSystem system;
    double defaults[2];
    Offset particle_offsets[4], exception_offset;
    Evaluator sum;
} Fixture;

// Exception 0 is zero, exception 1 is zero but has an offset, and exception 2 is not zero.
static void set_up(Fixture *f, Method method) {
    *f = (Fixture){.system = test_system_random(method, test_box(BOX_CUBE, 1.9), 40, 1),
                   .defaults = {0.5, 0},
                   .particle_offsets = {{0, 9, {1, 0.1, 0.2}},
                                        {1, 3, {0, 0, -0.3}},
                                        {1, 9, {-2, 0, 0}},
                                        {0, 9, {0.5, 0, 0}}},
                   .exception_offset = {1, 1, {0.4, 0, 0.6}}};
    f->system.particles[3] = (Parameters){0.2, 0.3, 0.3};
    f->system.particles[9] = (Parameters){-1, 0.2, 0.4};
    for (int i = 0; i < 3; i++)
        f->system.exceptions[i] = (Exception){{i, i + 1}, {i == 2, 0.2, 0}};
    ModelSpec *spec = &f->system.spec;
    spec->exception_count = 3;
    spec->global_count = 2;
    spec->global_defaults = f->defaults;
    spec->particle_offset_count = 4;
    spec->particle_offsets = f->particle_offsets;
    spec->exception_offset_count = 1;
    spec->exception_offsets = &f->exception_offset;
    f->sum = evaluator_create(&f->system);
}

static void tear_down(Fixture *f) {
    evaluator_free(&f->sum);
    test_system_free(&f->system);
}

static bool is_set(const IndexSet *set, int count, const int *members) {
    bool is_same = set->count == count;
    for (int i = 0; i < count; i++)
        is_same &= set->contains[members[i]];
    return is_same;
}

static bool is_unchanged(const Model *model) {
    return model->change.particles.count == 0 && model->change.exceptions.count == 0;
}

static void test_offsets(void) {
    Fixture f;
    set_up(&f, METHOD_LJPME);
    const ModelChange *change = &f.sum.model->change;
    CHECK_CLOSE(f.sum.model->particles[9].charge, -0.25, 1e-15);
    CHECK_OK(model_set_globals(f.sum.model, f.defaults));
    CHECK(is_unchanged(f.sum.model));
    CHECK_OK(model_set_globals(f.sum.model, (double[]){2, 0}));
    CHECK(is_set(&change->particles, 1, (int[]){9}) && change->exceptions.count == 0);
    CHECK_OK(model_set_globals(f.sum.model, (double[]){2, 0.5}));
    CHECK(is_set(&change->particles, 2, (int[]){3, 9}) && is_set(&change->exceptions, 1, (int[]){1}));

    f.system.spec.particle_offset_count = f.system.spec.exception_offset_count = 0;
    f.system.particles[3].epsilon = 0.15;
    f.system.particles[9] = (Parameters){1, 0.4, 0.8};
    f.system.exceptions[1].parameters = (Parameters){0.2, 0.2, 0.3};
    CHECK_CLOSE(evaluate(&f.sum, f.system.positions), energy_of(&f.system), 1e-9);
    tear_down(&f);
}

static void test_bad_globals(void) {
    Fixture f;
    set_up(&f, METHOD_PME);
    Model *model = f.sum.model;
    const double energy = evaluate(&f.sum, f.system.positions);
    CHECK_FAILS(model_set_globals(model, (double[]){1, NAN}), STATUS_INVALID, "global parameter 1");
    CHECK_FAILS(model_set_globals(model, (double[]){1, 1.001}), STATUS_INVALID, "epsilon of particle 3");
    CHECK_FAILS(model_set_globals(model, (double[]){1.7e308, 0}), STATUS_INVALID, "particle 9 is not finite");
    CHECK(is_unchanged(f.sum.model) && model->globals[0] == 0.5 &&
          evaluate(&f.sum, f.system.positions) == energy);

    CHECK_OK(model_set_globals(model, (double[]){1, 1 + 1e-15}));
    CHECK(model->particles[3].epsilon == 0);
    CHECK_OK(model_set_globals(model, (double[]){1, -1e-16}));
    CHECK(model->exceptions[1].epsilon == 0);
    CHECK_OK(model_set_globals(model, (double[]){1, -1}));
    CHECK(model->exceptions[1].epsilon < 0);
    CHECK_OK(model_set_globals(model, f.defaults));
    CHECK(evaluate(&f.sum, f.system.positions) == energy);
    tear_down(&f);
}

static void test_update(void) {
    Fixture f;
    set_up(&f, METHOD_PME);
    const ModelChange *change = &f.sum.model->change;
    CHECK_OK(test_update_all(f.sum.model, &f.system.spec));
    CHECK(is_unchanged(f.sum.model));
    f.system.particles[20] = (Parameters){2, 0.25, 3};
    f.particle_offsets[0].scale.epsilon = 1;
    f.system.exceptions[2].parameters.charge = 0;
    CHECK_OK(test_update_all(f.sum.model, &f.system.spec));
    CHECK(is_set(&change->particles, 2, (int[]){9, 20}) && is_set(&change->exceptions, 1, (int[]){2}));
    CHECK(evaluate(&f.sum, f.system.positions) == energy_of(&f.system));

    f.system.exceptions[1].parameters.charge = f.system.exceptions[2].parameters.epsilon = 1;
    CHECK_OK(test_update_all(f.sum.model, &f.system.spec));
    CHECK(evaluate(&f.sum, f.system.positions) == energy_of(&f.system));

    // The globals keep their values, and later ones meet the new scales.
    CHECK_OK(model_set_globals(f.sum.model, (double[]){2, 0}));
    CHECK_OK(test_update_all(f.sum.model, &f.system.spec));
    CHECK_CLOSE(f.sum.model->particles[9].epsilon, 2.4, 1e-15);
    tear_down(&f);
}

#define CHECK_UPDATE_REFUSED(edit, words)                                                                    \
    do {                                                                                                     \
        Fixture f;                                                                                           \
        set_up(&f, METHOD_CUTOFF_PERIODIC);                                                                  \
        f.system.particles[0].charge = 5;                                                                    \
        edit;                                                                                                \
        check_update_refused(&f, words);                                                                     \
    } while (0)

static void check_update_refused(Fixture *f, const char *words) {
    CHECK_OK(model_set_globals(f->sum.model, (double[]){0.5, 1}));
    const double energy = evaluate(&f->sum, f->system.positions);
    CHECK_FAILS(test_update_all(f->sum.model, &f->system.spec), STATUS_INVALID, words);
    CHECK(is_unchanged(f->sum.model) && evaluate(&f->sum, f->system.positions) == energy);
    CHECK_OK(test_update_all(f->sum.model, &f->sum.model->spec));
    CHECK(is_unchanged(f->sum.model));
    tear_down(f);
}

static void test_bad_updates(void) {
    CHECK_UPDATE_REFUSED(f.system.spec.particle_count--, "number of particles");
    CHECK_UPDATE_REFUSED(f.system.spec.exception_count--, "number of exceptions");
    CHECK_UPDATE_REFUSED(f.system.spec.global_count--, "number of global parameters");
    CHECK_UPDATE_REFUSED(f.system.spec.particle_offset_count--, "number of particle offsets");
    CHECK_UPDATE_REFUSED(f.system.spec.exception_offset_count--, "number of exception offsets");
    CHECK_UPDATE_REFUSED(f.system.exceptions[2].atoms[1] = 7, "particles of exception 2");
    CHECK_UPDATE_REFUSED(f.system.exceptions[0].parameters.charge = 1, "exception 0 was zero");
    CHECK_UPDATE_REFUSED(f.particle_offsets[2].global = 0, "particle offset 2");
    CHECK_UPDATE_REFUSED(f.exception_offset.target = 2, "exception offset 0");
    CHECK_UPDATE_REFUSED(f.system.particles[30].sigma = -1, "sigma of particle 30");
    CHECK_UPDATE_REFUSED(f.system.particles[3].epsilon = 0.1, "epsilon of particle 3");
}

// 4 pi times the integral of r^2 and the energy that is left out, by the midpoint rule.
static double missing_energy(const ModelSpec *spec, double sigma, double epsilon) {
    enum { STEPS = 1000 };
    const double cutoff = spec->cutoff, width = cutoff - spec->switch_distance;
    double sum = pow(sigma, 12) / (9 * pow(cutoff, 9)) - pow(sigma, 6) / (3 * pow(cutoff, 3));
    for (int i = 0; spec->use_switch && i < STEPS; i++) {
        const double t = (i + 0.5) / STEPS, r = spec->switch_distance + t * width, sixth = pow(sigma / r, 6);
        sum += r * r * sixth * (sixth - 1) * t * t * t * (10 - 15 * t + 6 * t * t) * width / STEPS;
    }
    return 16 * PI * epsilon * sum;
}

static void test_dispersion_correction(bool use_switch) {
    Fixture f;
    set_up(&f, METHOD_CUTOFF_PERIODIC);
    ModelSpec *spec = &f.system.spec;
    spec->use_switch = use_switch;
    spec->switch_distance = 0.6;
    const Parameters *particles = f.sum.model->particles; // at the default values
    const int count = spec->particle_count;
    double mean = 0;
    for (int i = 0; i < count; i++)
        for (int j = 0; j <= i; j++)
            mean += missing_energy(spec, (particles[i].sigma + particles[j].sigma) / 2,
                                   sqrt(particles[i].epsilon * particles[j].epsilon)) /
                    (count * (count + 1) / 2.0);
    const Box box = test_box(BOX_CUBE, 2);
    for (Method method = METHOD_NO_CUTOFF; method <= METHOD_LJPME; method++) {
        spec->method = method;
        Model *model;
        CHECK_OK(model_create(spec, &model));
        CHECK_OK(model_set_globals(model, (double[]){3, 1}));
        const bool applies = method_is_periodic(method) && method != METHOD_LJPME;
        const double expected = applies ? count * count / 2.0 * mean / 8 : 0;
        CHECK_CLOSE(model_constant_energy(model, &(Request){.box = box, .direct = true}), expected,
                    1e-6 * fabs(expected));
        model_destroy(model);
    }
    tear_down(&f);
}

static Status create_and_evaluate(const Fixture *f, double *energy) {
    Model *model;
    Reference *reference = NULL;
    Status status = model_create(&f->system.spec, &model);
    if (status == STATUS_OK)
        status = reference_create(model, &reference);
    if (status == STATUS_OK) {
        f->sum.forces[0] = 0;
        status = reference_evaluate(reference, &f->sum.request, f->system.positions, f->sum.forces, energy);
        if (status != STATUS_OK) { // nothing was added, and a second try works
            CHECK(f->sum.forces[0] == 0);
            CHECK_OK(
                reference_evaluate(reference, &f->sum.request, f->system.positions, f->sum.forces, energy));
        }
    }
    reference_destroy(reference);
    model_destroy(model);
    return status;
}

// The sanitizer finds the leaks.
static void test_allocation_failures(Method method, bool with_table) {
    Fixture f;
    set_up(&f, method);
    if (with_table) {
        test_system_add_table(&f.system, 3, true, 1);
        f.system.spec.particle_offset_count = 0;
    }
    const double expected = energy_of(&f.system);
    long successes = 0;
    for (Status status = STATUS_NO_MEMORY; status != STATUS_OK; successes++) {
        double energy = expected;
        memory_fail_after(successes);
        status = create_and_evaluate(&f, &energy);
        CHECK(status == STATUS_OK || (status == STATUS_NO_MEMORY && strstr(status_message(), "memory")));
        CHECK(energy == expected);
    }
    CHECK(successes > 20 && memory_should_fail()); // no failure was swallowed: the last one is still pending
    tear_down(&f);
}

int main(void) {
    test_offsets();
    test_bad_globals();
    test_update();
    test_bad_updates();
    test_dispersion_correction(false);
    test_dispersion_correction(true);
    test_allocation_failures(METHOD_EWALD, false);
    test_allocation_failures(METHOD_LJPME, false);
    test_allocation_failures(METHOD_LJPME, true);
    return 0;
}
