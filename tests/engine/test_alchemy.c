// The perturbed particles' path against the reference sum, while atoms move and parameters change. With a
// number as its argument, it runs that many random systems in all settings.
#include "rig_alchemy.h"
#include "support/test_context.h"

typedef struct Case {
    Method method;
    Precision precision;
    PairAdditions additions;
    bool has_derivatives;
} Case;

static const Case CASES[] = {
    {METHOD_PME, PRECISION_MIXED, {0}, true},
    {METHOD_PME, PRECISION_MIXED, {.mixing = MIXING_TABLE, .modifier = MODIFIER_CHARMM_FORCE_SWITCH}, false},
    {METHOD_LJPME,
     PRECISION_DOUBLE,
     {.mixing = MIXING_GEOMETRIC, .modifier = MODIFIER_POTENTIAL_SWITCH},
     true},
    {METHOD_EWALD, PRECISION_SINGLE, {.modifier = MODIFIER_GROMACS_FORCE_SWITCH, .lj_cutoff = 0.8}, true},
    {METHOD_CUTOFF_NON_PERIODIC,
     PRECISION_MIXED,
     {.modifier = MODIFIER_POTENTIAL_SHIFT, .full_reaction_field = true},
     true},
    {METHOD_NO_CUTOFF, PRECISION_DOUBLE, {.mixing = MIXING_GEOMETRIC}, true},
};

enum { CASE_COUNT = sizeof CASES / sizeof *CASES };

typedef struct Fixture {
    TestSystem system;
    TestAlchemy alchemy;
    Rig rig;
    Request request;
} Fixture;

static void set_up(Fixture *f, DeviceContext *context, const Case *setup, uint64_t seed) {
    uint64_t state = seed;
    const int shapes = setup->method == METHOD_EWALD ? BOX_TRICLINIC : BOX_SHAPE_COUNT;
    const BoxShape shape = (BoxShape)(shapes * test_random(&state));
    const bool is_small = setup->method == METHOD_EWALD || setup->method == METHOD_NO_CUTOFF;
    f->request = whole_request(test_box(shape, 1.85 + (is_small ? 0.3 : 2.5) * test_random(&state)));
    const int count = (int)fmin(30 + 60 * test_random(&state) * box_volume(&f->request.box), 4000);
    printf("seed %llu: method %d, precision %d, shape %d, %d atoms\n", (unsigned long long)seed,
           setup->method, setup->precision, shape, count);
    f->system = test_system_random(setup->method, f->request.box, count, seed);
    ModelSpec *spec = &f->system.spec;
    spec->additions = setup->additions;
    spec->switch_distance = 0.5;
    spec->periodic_exceptions = true;
    if (setup->additions.mixing == MIXING_TABLE)
        test_system_add_table(&f->system, 4, false, seed);
    test_alchemy_add(&f->alchemy, &f->system, seed);
    spec->alchemy.derivative_count *= setup->has_derivatives;
    CHECK_OK(rig_open(&f->rig, context, spec, setup->precision, seed % 3 == 2));
}

static void tear_down(Fixture *f) {
    rig_close(&f->rig);
    test_alchemy_free(&f->alchemy);
    test_system_free(&f->system);
}

static void set_globals(Fixture *f, const double *globals) {
    CHECK_OK(model_set_globals(f->rig.model, globals));
    nonbonded_take_change(f->rig.force);
}

// Atoms displacement out of the cells that they were sorted into, and the box changes under them.
static void move(Fixture *f, uint64_t *state) {
    const double scale =
        method_is_periodic(f->system.spec.method) ? 1 + 0.01 * (test_random(state) - 0.5) : 1;
    const double shift = 0.06 * test_random(state);
    for (int i = 0; i < 9; i++)
        f->request.box.vectors[i / 3][i % 3] *= scale;
    for (int i = 0; i < 3 * f->rig.count; i++)
        f->system.positions[i] = scale * f->system.positions[i] + shift + 0.02 * (test_random(state) - 0.5);
}

static void run_case(DeviceContext *context, const Case *setup, uint64_t seed) {
    Fixture f;
    set_up(&f, context, setup, seed);
    uint64_t state = seed;
    for (int step = 0; step < 5; step++) {
        const int wanted = 1 + (int)(3 * test_random(&state)), parts = 1 + (int)(7 * test_random(&state));
        const Request part = {f.request.box, wanted & 1, wanted & 2,
                              parts & 1,     parts & 2,  parts & 4 ? ~0U : 0};
        rig_check_alchemy(&f.rig, step % 2 ? &part : &f.request, f.system.positions, &state);
        double globals[TEST_GLOBALS];
        test_alchemy_draw_state(globals, &state);
        set_globals(&f, globals);
        move(&f, &state);
    }
    if (seed % CASE_COUNT == 0)
        rig_check_analysis(&f.rig, &f.request, f.system.positions);
    tear_down(&f);
}

static void test_changes_keep_the_list(DeviceContext *context) {
    Fixture f;
    set_up(&f, context, &CASES[0], 1);
    uint64_t state = 1;
    Parameters *particles = f.system.particles;
    int with_lj = f.rig.count - 1;
    while (particles[with_lj].epsilon == 0)
        with_lj--;
    for (int round = 0; round < 3; round++) {
        rig_check_alchemy(&f.rig, &f.request, f.system.positions, &state);
        particles[with_lj].epsilon = round;
        particles[2].charge = particles[with_lj - 1].charge = 0.1 * round;
        f.alchemy.particle_ends[0].epsilon = f.alchemy.exception_ends[0].epsilon = 0.3 * round;
        f.alchemy.particle_offsets[1].scale.charge *= 0.5;
        f.alchemy.couplings[0].constants[KNOB_ALPHA] *= 0.9;
        CHECK_OK(test_update_all(f.rig.model, &f.system.spec));
        nonbonded_take_change(f.rig.force);
        set_globals(&f, (double[]){0.2 * round, 0.5, 0.3 * round, 1});
    }
    rig_check_alchemy(&f.rig, &f.request, f.system.positions, &state);
    CHECK(rig_report(&f.rig).list_builds == 1);
    tear_down(&f);
}

// The pair kernel meets a decoupled particle too, and its zero terms must not overflow.
static void test_ghost_on_another_particle(DeviceContext *context, const Case *setup) {
    Fixture f;
    set_up(&f, context, setup, 1);
    const int ghost = 3, last = f.rig.count - 1;
    f.system.particles[ghost].charge = 0;
    for (int i = 0; i < TEST_COUPLINGS; i++)
        f.alchemy.couplings[i].constants[KNOB_ALPHA] = 0.8;
    for (int i = 0; i < f.system.spec.exception_count; i++)
        if (f.system.exceptions[i].atoms[0] == ghost || f.system.exceptions[i].atoms[1] == ghost)
            f.system.exceptions[i].parameters.charge = 0;
    CHECK_OK(test_update_all(f.rig.model, &f.system.spec));
    nonbonded_take_change(f.rig.force);
    for (int round = 0; round < 2; round++) {
        for (int axis = 0; axis < 3; axis++)
            f.system.positions[3 * ghost + axis] = f.system.positions[3 * last + axis] + round * 5e-4;
        rig_evaluate_and_check(&f.rig, &f.request, f.system.positions);
    }
    tear_down(&f);
}

int main(int argc, char **argv) {
    DeviceContext *context = test_context();
    const uint64_t seeds = argc > 1 ? strtoull(argv[1], NULL, 10) : 2 * CASE_COUNT;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        Case setup = CASES[seed % CASE_COUNT];
        setup.precision = argc > 1 ? (Precision)(seed / CASE_COUNT % 3) : setup.precision;
        run_case(context, &setup, seed);
    }
    test_changes_keep_the_list(context);
    test_ghost_on_another_particle(context, &CASES[0]);
    test_ghost_on_another_particle(context, &CASES[1]);
    CHECK(device_allocated_bytes(context) == 0);
    device_context_destroy(context);
    return 0;
}
