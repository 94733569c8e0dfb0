// Steps that are built and run without OpenMM, against the formulas.
#include "base/memory.h"
#include "rig_step.h"
#include "runtime/module.h"
#include "step/fusion.h"
#include "step/scaling.h"
#include "step/term_scan.h"
#include "support/test_context.h"

enum { COUNT = 200, BOND_GROUP = 3, SPARE_SCALAR = 5 };
static const double TIME = 0.001, REST = 0.1, STIFFNESS = 300;

static const UpdateCode KINETIC_CODE = {"kinetic_energy", .sums = true};
// Brings the kinetic energy in scalar 5 to the update's value.
static const UpdateCode RESCALING_CODE = {
    "rescale",
    "FUNCTION mixed rescale(Update update, Atom *atom) {"
    "    const mixed factor = sqrt(update.values[0] / update.scalars[5]);"
    "    atom->velocity = mixed3_times(atom->velocity, factor);"
    "    return 0;"
    "}",
    .value_count = 1, .changes_velocities = true};

// A fluid with a bond between its first and its last atom.
typedef struct Simulation {
    TestSystem system;
    Topology links; // its constraints and sites
    Rig rig;
    StepRig steps;
    Bonded *bonded;
    Update *verlet, *kinetic;
    double masses[COUNT], positions[3 * COUNT], velocities[3 * COUNT];
} Simulation;

static Status open_simulation(Simulation *run, DeviceContext *context, bool has_pairs) {
    *run = (Simulation){.system = run->system, .links = run->links};
    uint64_t seed = 5;
    for (int i = 0; i < 3 * COUNT; i++) {
        run->masses[i / 3] = 1 + 15 * test_random(&seed);
        run->positions[i] = run->system.positions[i];
        run->velocities[i] = test_random(&seed);
    }
    Topology topology = run->links;
    topology.atom_count = COUNT;
    topology.masses = run->masses;
    for (int i = 0; i < topology.site_count; i++)
        run->masses[topology.sites[i].atom] = 0;
    TRY(rig_prepare(&run->rig, context, &run->system.spec, PRECISION_MIXED));
    run->rig.setup.repeatability = topology.constraint_count > 0 ? REPEATS_ALWAYS : REPEATS_NOT;
    run->rig.setup.has_no_pairs = !has_pairs;
    TRY(has_pairs ? rig_start(&run->rig) : runtime_create(&run->rig.setup, &run->rig.runtime));
    TRY(rig_load(&run->rig, run->positions));
    TRY(step_rig_open(&run->steps, &run->rig, &topology));
    step_rig_set_velocities(&run->steps, run->masses, run->velocities);
    const BondedAtoms bond = {HARMONIC_BOND, {0, COUNT - 1, -1, -1}, 0, 1, BOND_GROUP, false};
    const BondedTerm term = harmonic_term(REST, STIFFNESS);
    TRY(bonded_create(run->rig.runtime, &(BondedTable){1, 1, &bond, &term, {0}}, &run->bonded));
    TRY(update_create(run->steps.updater, &KINETIC_CODE, &run->kinetic));
    TRY(update_create(run->steps.updater, &VERLET_CODE, &run->verlet));
    double values[INTEGRATOR_VALUES];
    integrator_values(&(IntegratorSettings){.step_size = TIME}, values);
    return update_set_values(run->verlet, values);
}

static void close_simulation(Simulation *run) {
    update_destroy(run->verlet);
    update_destroy(run->kinetic);
    bonded_destroy(run->bonded);
    step_rig_close(&run->steps);
    rig_close(&run->rig);
}

static Status open_evaluation(Simulation *run, bool of_energy, bool has_pairs) {
    Request request = whole_request(run->system.spec.default_box);
    request.energy = of_energy;
    request.forces = !of_energy;
    run->rig.energy = 0;
    TRY(runtime_open(run->rig.runtime, &run->rig.buffers, &(Evaluation){request.box, !of_energy, of_energy}));
    TRY(bonded_select(run->bonded, 1U << BOND_GROUP));
    return has_pairs ? nonbonded_select(run->rig.force, &request, &run->rig.energy) : STATUS_OK;
}

static Status take_step(Simulation *run, bool has_pairs, unsigned flags) {
    Step step = {0};
    step_add(&step, (StepStage){.action = STEP_EVALUATE});
    step_add_update(&step, (UpdateRequest){.update = run->verlet, .flags = flags}, STEP_IN_TURN, 0);
    TRY(open_evaluation(run, false, has_pairs));
    return step_run(run->steps.stepper, &step);
}

static Status find_energies(Simulation *run, bool has_pairs, double *potential, double *kinetic) {
    Step step = {0};
    step_add(&step, (StepStage){.action = STEP_EVALUATE});
    step_add_update(&step, (UpdateRequest){.update = run->kinetic}, STEP_BESIDE, SCALAR_OF_UPDATE);
    step_add(&step, (StepStage){.action = STEP_SUM_ENERGY, .scalar = SCALAR_POTENTIAL_ENERGY});
    step_add(&step, (StepStage){.action = STEP_SEND});
    TRY(open_evaluation(run, true, has_pairs));
    TRY(step_run(run->steps.stepper, &step));
    TRY(runtime_finish(run->rig.runtime, false, &(bool){false}));
    TRY(stepper_receive(run->steps.stepper, SCALAR_POTENTIAL_ENERGY, potential));
    *potential += run->rig.energy;
    return stepper_receive(run->steps.stepper, SCALAR_OF_UPDATE, kinetic);
}

// Gives its energy.
static double add_bond(const double *positions, double *forces) {
    const double *last = positions + (size_t)3 * (COUNT - 1);
    const double length =
        hypot(hypot(last[0] - positions[0], last[1] - positions[1]), last[2] - positions[2]);
    for (int axis = 0; axis < 3; axis++) {
        const double pull = STIFFNESS * (length - REST) * (last[axis] - positions[axis]) / length;
        forces[axis] += pull;
        forces[3 * (COUNT - 1) + axis] -= pull;
    }
    return STIFFNESS * (length - REST) * (length - REST) / 2;
}

static double kinetic_energy_of(const Simulation *run) {
    double energy = 0;
    for (int i = 0; i < 3 * COUNT; i++)
        energy += run->masses[i / 3] * run->velocities[i] * run->velocities[i] / 2;
    return energy;
}

static void remove_cm_motion(Simulation *run) {
    for (int axis = 0; axis < 3; axis++) {
        double momentum = 0, mass = 0;
        for (int atom = 0; atom < COUNT; atom++) {
            momentum += run->masses[atom] * run->velocities[3 * atom + axis];
            mass += run->masses[atom];
        }
        for (int atom = 0; atom < COUNT; atom++)
            run->velocities[3 * atom + axis] -= momentum / mass;
    }
}

// One step and the energies before it. The pair forces are those of an evaluation that brute force confirms.
static void check_step(Simulation *run, bool has_pairs, unsigned flags) {
    double forces[3 * COUNT] = {0}, expected = 0, potential = 0, kinetic = 0;
    if (has_pairs) {
        const Request request = whole_request(run->system.spec.default_box);
        rig_evaluate_and_check(&run->rig, &request, run->positions);
        memcpy(forces, run->rig.forces, sizeof forces);
        expected = run->rig.energy;
        run->steps.stepper->forces_are_clear = false;
    }
    expected += add_bond(run->positions, forces);
    CHECK_OK(find_energies(run, has_pairs, &potential, &kinetic));
    CHECK_CLOSE(potential, expected, 1e-5 * fabs(expected));
    CHECK_CLOSE(kinetic, kinetic_energy_of(run), 1e-9);

    if (flags & REMOVES_CM_MOTION)
        remove_cm_motion(run);
    double positions[3 * COUNT], velocities[3 * COUNT];
    CHECK_OK(take_step(run, has_pairs, flags));
    step_rig_get_state(&run->steps, positions, velocities);
    for (int i = 0; i < 3 * COUNT; i++) {
        CHECK_CLOSE(velocities[i], run->velocities[i] + TIME * forces[i] / run->masses[i / 3], 1e-5);
        CHECK_CLOSE(positions[i], run->positions[i] + TIME * velocities[i], 1e-12);
    }
    memcpy(run->positions, positions, sizeof positions);
    memcpy(run->velocities, velocities, sizeof velocities);
}

static void test_steps(Simulation *run, DeviceContext *context, bool has_pairs) {
    CHECK_OK(open_simulation(run, context, has_pairs));
    for (int step = 0; step < 4; step++)
        check_step(run, has_pairs, step % 2 ? REMOVES_CM_MOTION : 0);
    check_step(run, false, 0); // as for a force group without the pairs
    check_step(run, has_pairs, 0);
    if (has_pairs) {
        CHECK_OK(runtime_time_stages(run->rig.runtime, true));
        check_step(run, true, REMOVES_CM_MOTION);
        const EngineReport report = rig_report(&run->rig);
        CHECK(report.stage_microseconds[STAGE_BONDED] > 0 && report.stage_microseconds[STAGE_UPDATE] > 0);
    }
    close_simulation(run);
}

static void test_a_later_stage_reads_a_sum(Simulation *run, DeviceContext *context) {
    Update *rescaling = NULL, *another = NULL;
    CHECK_OK(open_simulation(run, context, false));
    CHECK_OK(update_create(run->steps.updater, &RESCALING_CODE, &rescaling));
    CHECK_OK(update_create(run->steps.updater, &RESCALING_CODE, &another)); // which shares its kernel
    CHECK_OK(update_set_values(rescaling, &(double){123}));
    CHECK_OK(update_set_values(another, &(double){7}));
    Step step = {.count = 1, .stages = {{.action = STEP_EVALUATE}}};
    step_add_update(&step, (UpdateRequest){.update = run->verlet}, STEP_IN_TURN, 0);
    step_add_update(&step, (UpdateRequest){.update = run->kinetic}, STEP_IN_TURN, SPARE_SCALAR);
    step_add_update(&step, (UpdateRequest){.update = rescaling}, STEP_IN_TURN, 0);
    for (int round = 0; round < 2; round++) {
        CHECK_OK(open_evaluation(run, false, false));
        CHECK_OK(step_run(run->steps.stepper, &step));
        step_rig_get_state(&run->steps, run->positions, run->velocities);
        CHECK_CLOSE(kinetic_energy_of(run), 123, 1e-9);
    }
    while (step.count <= MOST_STEP_STAGES)
        step_add(&step, (StepStage){.action = STEP_SEND});
    CHECK_FAILS(step_run(run->steps.stepper, &step), STATUS_LIMIT, "stages");
    update_destroy(another);
    update_destroy(rescaling);
    close_simulation(run);
}

static double distance_between(const double *positions, const int atoms[2]) {
    const double *a = positions + (size_t)3 * atoms[0], *b = positions + (size_t)3 * atoms[1];
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

enum { STEPS = 12 };

// Langevin dynamics, in plans of this many steps. With `is_split` a step has a second update, before its
// evaluation. Returns the number of the list's builds.
static long long run_in_plans(Simulation *run, DeviceContext *context, int repeats, bool is_split) {
    CHECK_OK(open_simulation(run, context, true));
    Update *langevin = NULL;
    double values[INTEGRATOR_VALUES];
    integrator_values(&(IntegratorSettings){2 * TIME, 1e-5, 5, 2.5, 0}, values);
    CHECK_OK(update_create(run->steps.updater, &LANGEVIN_CODE, &langevin));
    CHECK_OK(update_set_values(langevin, values));
    CHECK_OK(step_rig_seed_noise(&run->steps));

    const UpdateRequest request = {.update = langevin, .flags = REMOVES_CM_MOTION | PLACES_SITES};
    Step step = {.repeats = repeats};
    if (is_split)
        step_add_update(&step, request, STEP_IN_TURN, 0);
    step.stages[0].place = STEP_IN_TURN;
    step_add(&step, (StepStage){.action = STEP_EVALUATE});
    step_add_update(&step, request, STEP_IN_TURN, 0);
    for (int done = 0; done < STEPS; done += repeats) {
        CHECK_OK(open_evaluation(run, false, true));
        CHECK_OK(step_run(run->steps.stepper, &step));
    }
    step_rig_get_state(&run->steps, run->positions, run->velocities);
    const long long builds = rig_report(&run->rig).list_builds;
    update_destroy(langevin);
    close_simulation(run);
    return builds;
}

// For a triangle with a site, a pair, a star, a large star, a chain, a loose site and free atoms, on a list
// that soon goes stale.
static void test_repeats_equal_single_steps(Simulation *run, DeviceContext *context) {
    Constraint constraints[] = {{{1, 2}, 0},   {{1, 3}, 0},   {{2, 3}, 0},   {{5, 6}, 0},   {{7, 8}, 0},
                                {{7, 9}, 0},   {{7, 10}, 0},  {{30, 31}, 0}, {{30, 32}, 0}, {{30, 33}, 0},
                                {{30, 34}, 0}, {{30, 35}, 0}, {{40, 41}, 0}, {{41, 42}, 0}, {{42, 43}, 0}};
    enum { CONSTRAINTS = sizeof constraints / sizeof *constraints, CHAIN_LINKS = 3 };
    for (int i = 0; i < CONSTRAINTS; i++)
        constraints[i].length = distance_between(run->system.positions, constraints[i].atoms);
    const Site sites[] = {AVERAGE_SITE(4, {1, {0.5}}, {2, {0.25}}, {3, {0.25}}),
                          AVERAGE_SITE(44, {4, {0.5}}, {40, {0.5}})};
    run->links = (Topology){0, CONSTRAINTS, 2, NULL, constraints, sites, .largest_block = 64};
    CHECK(setenv("FASTNB_TUNING", "buffer_percent=6", 1) == 0);
    for (int is_split = 0; is_split < 2; is_split++) {
        static Simulation single;
        const long long builds = run_in_plans(run, context, 1, is_split);
        single = *run;
        CHECK(builds > 2 && builds < STEPS);
        CHECK(run_in_plans(run, context, STEPS / 2, is_split) == builds);
        for (int i = 0; i < 3 * COUNT; i++)
            CHECK(run->positions[i] == single.positions[i] && run->velocities[i] == single.velocities[i]);
    }
    for (int i = 0; i < CONSTRAINTS; i++)
        CHECK_CLOSE(distance_between(run->positions, constraints[i].atoms) / constraints[i].length, 1,
                    i < CONSTRAINTS - CHAIN_LINKS ? 1e-8 : 1e-5);
    for (int axis = 0; axis < 3; axis++) {
        const double *parents = run->positions + 3 + axis;
        CHECK_CLOSE(run->positions[3 * 4 + axis], parents[0] / 2 + (parents[3] + parents[6]) / 4, 1e-12);
        CHECK_CLOSE(run->positions[3 * 44 + axis],
                    (run->positions[3 * 4 + axis] + run->positions[3 * 40 + axis]) / 2, 1e-12);
    }
    CHECK(unsetenv("FASTNB_TUNING") == 0);
    run->links = (Topology){0};
}

// One lost atom takes all with it in the next step, and a new state is as good as ever.
static void test_a_blow_up_within_a_plan(Simulation *run, DeviceContext *context) {
    CHECK_OK(open_simulation(run, context, true));
    double positions[3 * COUNT], velocities[3 * COUNT];
    memcpy(velocities, run->velocities, sizeof velocities);
    velocities[50] = NAN;
    step_rig_set_velocities(&run->steps, run->masses, velocities);
    Step step = {.count = 1, .repeats = 2, .stages = {{.action = STEP_EVALUATE}}};
    step_add_update(&step, (UpdateRequest){.update = run->verlet}, STEP_IN_TURN, 0);
    CHECK_OK(open_evaluation(run, false, true));
    CHECK_OK(step_run(run->steps.stepper, &step));
    step_rig_get_state(&run->steps, positions, velocities);
    for (int i = 0; i < 3 * COUNT; i++)
        CHECK(isnan(positions[i]));
    step_rig_set_velocities(&run->steps, run->masses, run->velocities);
    check_step(run, true, REMOVES_CM_MOTION);
    close_simulation(run);
}

static Status do_nothing(const void *argument, DeviceStream *stream) {
    (void)argument, (void)stream;
    return STATUS_OK;
}

static Status count_plan(void *count, Chain *chain) {
    ++*(int *)count;
    return chain_call(chain, do_nothing, NULL);
}

// How many new plans the keys from `first` up to `end` need.
static int plans_made_for(Runtime *runtime, int first, int end) {
    int count = 0;
    for (int key = first; key < end; key++)
        CHECK_OK(schedule_run(&runtime->schedule, (PlanKey){.step = {&key, sizeof key}}, count_plan, &count));
    return count;
}

static void test_unused_plans_go(Simulation *run, DeviceContext *context) {
    CHECK_OK(open_simulation(run, context, false));
    Runtime *runtime = run->rig.runtime;
    CHECK(plans_made_for(runtime, 0, 300) == 300);
    CHECK(plans_made_for(runtime, 0, 300) == 0);
    CHECK(plans_made_for(runtime, 0, 1) == 0);
    CHECK(plans_made_for(runtime, 300, 700) == 400);
    CHECK(plans_made_for(runtime, 0, 1) == 0);
    CHECK(plans_made_for(runtime, 1, 2) == 1);
    close_simulation(run);
}

static Status add_no_terms(void *argument, unsigned force_groups, DeviceStream *stream) {
    (void)force_groups;
    return do_nothing(argument, stream);
}

static Status use_the_other_parts(Simulation *run) {
    Stepper *stepper = run->steps.stepper;
    Scaling *scaling = NULL;
    Status status = scaling_create(&stepper->config, &stepper->openmm,
                                   &(Molecules){1, (int[]){0, 1}, (int[]){0}}, &scaling);
    scaling_destroy(scaling);
    TRY(status);
    DeviceBuffer parameters = {0};
    TermScan *scan = NULL;
    TRY(config_allocate(&stepper->config, config_real(&stepper->config, 1), 1, &parameters));
    status = term_scan_create(stepper, &parameters, &scan);
    if (status == STATUS_OK)
        status = term_scan_run(scan, (StockTerms){add_no_terms, NULL}, 1, &(double){1}, 1, &(double){0});
    term_scan_destroy(scan);
    device_buffer_free(&parameters);
    return status;
}

// Each fails in turn. A simulation that was made then takes a right step at the next try.
static void test_allocation_failures(Simulation *run, DeviceContext *context) {
    Status status = STATUS_NO_MEMORY;
    long successes = 0;
    for (; status != STATUS_OK; successes++) {
        memory_fail_after(successes);
        status = open_simulation(run, context, false);
        const bool is_made = status == STATUS_OK;
        if (status == STATUS_OK)
            status = find_energies(run, false, &(double){0}, &(double){0});
        if (status == STATUS_OK)
            status = use_the_other_parts(run);
        if (status == STATUS_OK)
            status = take_step(run, false, REMOVES_CM_MOTION);
        memory_fail_after(-1);
        if (status != STATUS_OK)
            CHECK_FAILS(status, STATUS_NO_MEMORY, "memory");
        if (is_made && status != STATUS_OK)
            check_step(run, false, REMOVES_CM_MOTION);
        close_simulation(run);
        CHECK(device_allocated_bytes(context) == 0);
    }
    CHECK(successes > 50);
}

static void test_fusion(void) {
    const Fusion all = fusion_decide(&(FusionFacts){0});
    CHECK(all.fuses_forces && all.fuses_energy && all.owns_velocities && all.draws_own_noise &&
          !*all.obstacle);
    const FusionFacts obstacles[] = {{.foreign_force = "AForce"},
                                     {.has_stock_pairs = true},
                                     {.has_two_runtimes = true},
                                     {.is_deterministic = true},
                                     {.has_stock_integrator = true}};
    for (size_t i = 0; i < sizeof obstacles / sizeof *obstacles; i++) {
        const Fusion fusion = fusion_decide(&obstacles[i]);
        CHECK(!fusion.fuses_forces && *fusion.obstacle && fusion.fuses_energy == (i >= 4));
    }
}

int main(void) {
    test_fusion();
    DeviceContext *context = test_context();
    static Simulation run;
    run.system = test_system_random(METHOD_CUTOFF_PERIODIC, test_box(BOX_CUBE, 2.1), COUNT, 3);
    test_steps(&run, context, true);
    test_steps(&run, context, false);
    test_a_later_stage_reads_a_sum(&run, context);
    test_repeats_equal_single_steps(&run, context);
    test_a_blow_up_within_a_plan(&run, context);
    test_unused_plans_go(&run, context);
    test_allocation_failures(&run, context);
    test_system_free(&run.system);
    device_context_destroy(context);
    return 0;
}
