// An update's constraints and sites on a few atoms without forces, against the equations that they must meet.
#include "rig_step.h"
#include "support/test_context.h"

enum { COUNT = 40, SITE = 4, LOOSE_SITE = 24, CHAIN_LINKS = 3 };
static const double TIME = 0.004;

// A triangle with a site, a pair, two small stars, two large ones, and a chain with a loose site. The other
// atoms are free.
static Constraint constraints[] = {{{1, 2}, 0},   {{1, 3}, 0},   {{2, 3}, 0},   {{5, 6}, 0},   {{7, 8}, 0},
                                   {{7, 9}, 0},   {{10, 11}, 0}, {{10, 12}, 0}, {{10, 13}, 0}, {{14, 15}, 0},
                                   {{14, 16}, 0}, {{14, 17}, 0}, {{14, 18}, 0}, {{30, 31}, 0}, {{30, 32}, 0},
                                   {{30, 33}, 0}, {{30, 34}, 0}, {{30, 35}, 0}, {{30, 36}, 0}, {{30, 37}, 0},
                                   {{20, 21}, 0}, {{21, 22}, 0}, {{22, 23}, 0}};
enum { CONSTRAINTS = sizeof constraints / sizeof *constraints };

typedef struct State {
    double positions[COUNT][3], velocities[COUNT][3];
} State;

static double length_of(const State *state, const Constraint *constraint) {
    const double *a = state->positions[constraint->atoms[0]], *b = state->positions[constraint->atoms[1]];
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

// Bonds of about 0.1 nm, far from the origin, and hydrogens as fast as at room temperature.
static void make_molecules(State *state, double *masses) {
    uint64_t seed = 3;
    for (int atom = 0; atom < COUNT; atom++) {
        masses[atom] = atom == SITE || atom == LOOSE_SITE ? 0 : 1 + 3 * test_random(&seed);
        for (int axis = 0; axis < 3; axis++) {
            state->positions[atom][axis] = 20;
            state->velocities[atom][axis] = 4 * (test_random(&seed) - 0.5);
        }
    }
    for (int i = 0; i < CONSTRAINTS; i++) {
        const int leaf = constraints[i].atoms[1];
        state->positions[leaf][leaf % 3] = leaf % 2 ? 20.1 : 19.9;
        state->positions[leaf][(leaf + 1) % 3] = 20 + 0.05 * test_random(&seed);
    }
    for (int i = 0; i < CONSTRAINTS; i++)
        constraints[i].length = length_of(state, &constraints[i]);
}

// Constraints push along the old bonds, so they change neither the momentum nor the angular momentum.
static void check_step(const State *before, const State *after, const double *masses, double error,
                       double tolerance) {
    for (int i = 0; i < CONSTRAINTS; i++)
        CHECK_CLOSE(length_of(after, &constraints[i]) / constraints[i].length, 1,
                    i < CONSTRAINTS - CHAIN_LINKS ? error : tolerance);
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3;
        double momentum = 0, angular = 0;
        for (int atom = 0; atom < COUNT; atom++) {
            const double *x = before->positions[atom], *v = before->velocities[atom],
                         *u = after->velocities[atom];
            momentum += masses[atom] * (u[axis] - v[axis]);
            angular +=
                masses[atom] * ((x[axis] - 20) * (u[next] - v[next]) - (x[next] - 20) * (u[axis] - v[axis]));
        }
        CHECK_CLOSE(momentum, 0, 1e-5);
        CHECK_CLOSE(angular, 0, 1e-6);
        const double(*x)[3] = after->positions;
        CHECK_CLOSE(x[SITE][axis], x[1][axis] / 2 + (x[2][axis] + x[3][axis]) / 4, 1e-12);
        CHECK_CLOSE(x[LOOSE_SITE][axis], (x[20][axis] + x[23][axis]) / 2, 1e-12);
    }
}

int main(void) {
    DeviceContext *context = test_context();
    TestSystem system = test_system_empty(METHOD_NO_CUTOFF, test_box(BOX_CUBE, 6), COUNT, 0);
    static State before, after;
    double masses[COUNT];
    make_molecules(&before, masses);
    const Site sites[] = {AVERAGE_SITE(SITE, {1, {0.5}}, {2, {0.25}}, {3, {0.25}}),
                          AVERAGE_SITE(LOOSE_SITE, {20, {0.5}}, {23, {0.5}})};
    Rig rig;
    StepRig steps;
    Update *update = NULL;
    CHECK_OK(rig_prepare(&rig, context, &system.spec, PRECISION_MIXED));
    rig.setup.has_no_pairs = true;
    CHECK_OK(runtime_create(&rig.setup, &rig.runtime));
    CHECK_OK(step_rig_open(
        &steps, &rig, &(Topology){COUNT, CONSTRAINTS, 2, masses, constraints, sites, .largest_block = 64}));
    CHECK_OK(step_rig_seed_noise(&steps));
    CHECK_OK(update_create(steps.updater, &LANGEVIN_CODE, &update));
    const struct { double tolerance, error; } cases[] = {{1e-5, 3e-8}, {1e-8, 1e-11}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double values[INTEGRATOR_VALUES];
        integrator_values(
            &(IntegratorSettings){.step_size = TIME, .constraint_tolerance = cases[i].tolerance}, values);
        CHECK_OK(update_set_values(update, values));
        CHECK_OK(rig_load(&rig, (double *)before.positions));
        step_rig_set_velocities(&steps, masses, (double *)before.velocities);
        Step step = {0};
        step_add_update(&step, (UpdateRequest){.update = update, .flags = PLACES_SITES}, STEP_IN_TURN, 0);
        CHECK_OK(step_run(steps.stepper, &step));
        step_rig_get_state(&steps, (double *)after.positions, (double *)after.velocities);
        check_step(&before, &after, masses, cases[i].error, cases[i].tolerance);
    }
    update_destroy(update);
    step_rig_close(&steps);
    rig_close(&rig);
    test_system_free(&system);
    device_context_destroy(context);
    return 0;
}
