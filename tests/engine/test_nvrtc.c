// Compiles the engine's programs with NVRTC and no device, by setting engines up on a mock
// device. With a folder as its argument, it leaves the cubins there for a disassembler; a number after
// it limits the cases.
#include "cuda/cuda_compiler.h"
#include "formula/custom_pairs.h"
#include "minimizer/minimizer.h"
#include "mock_device.h"
#include "rig_alchemy.h"
#include "rig_all_pairs.h"
#include "rig_bias.h"
#include "rig_step.h"
#include "step/chains.h"
#include "step/globals.h"
#include "step/groups_apart.h"
#include "step/state_weights.h"
#include "support/check.h"

enum { ATOMS = 20000 };

static int capability, programs;
static const char *folder;

static Status compile(DeviceProgram *program, const char *text, DeviceBinary *binary) {
    TRY(cuda_compile_text(text, capability, binary));
    CHECK(binary->bytes > 0);
    programs++;
    if (folder) {
        char path[4096];
        (void)snprintf(path, sizeof path, "%s/%02d.cubin", folder, programs);
        FILE *file = fopen(path, "wb");
        CHECK(file && fwrite(binary->data, 1, binary->bytes, file) == binary->bytes && fclose(file) == 0);
    }
    return STATUS_OK;
}

static DeviceContext *open_gpu(int nvidia_capability) {
    capability = nvidia_capability;
    DeviceInfo info = mock_gpu(capability);
    info.has_graphs = capability != 80;
    return mock_context(info, cuda_dialect, compile);
}

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order serves readers
static const struct {
    int capability;
    Precision precision;
    Method method;
    MeshMethod mesh_method;
    double width;
    int programs;
    PairAdditions additions; // with any, an analysis is compiled too
    bool is_alchemical;
} CASES[] = {
    {90, PRECISION_MIXED, METHOD_PME, MESH_PROLATE, 6, 6, {0}, true},
    {90, PRECISION_DOUBLE, METHOD_LJPME, MESH_BSPLINE, 30, 8, {0}, true}, // one of its meshes needs a library
    {80,
     PRECISION_MIXED,
     METHOD_PME,
     MESH_BSPLINE,
     3,
     9,
     {.mixing = MIXING_TABLE, .modifier = MODIFIER_CHARMM_FORCE_SWITCH},
     true},
    {80, PRECISION_SINGLE, METHOD_EWALD, MESH_BSPLINE, 3, 4, {0}, false},
    {75, PRECISION_MIXED, METHOD_CUTOFF_PERIODIC, MESH_AUTO, 3, 5, {.mixing = MIXING_TABLE}, false},
    {75, PRECISION_SINGLE, METHOD_NO_CUTOFF, MESH_AUTO, 3, 3, {0}, false},
};

// One force in the NonbondedForce's pass, one with a list of its own, and one with members.
static void compile_generated_forces(void) {
    const int before = programs, column = 1, member = 3;
    DeviceContext *context = open_gpu(90);
    TestSystem system = test_system_random(METHOD_CUTOFF_PERIODIC, test_box(BOX_CUBE, 6), ATOMS, 1);
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
    CHECK_OK(runtime_open(rig.runtime, &rig.buffers, &(Evaluation){system.spec.default_box, true, true}));
    CustomPairs *forces[3] = {0};
    for (int i = 0; i < 3; i++) {
        const CustomSpec spec = {PRODUCT_FORMULA,
                                 1,
                                 1,
                                 1,
                                 1,
                                 &column,
                                 system.spec.cutoff,
                                 rig.model->exclusion_starts,
                                 rig.model->exclusions,
                                 &member,
                                 i == 2};
        bool is_fused = false;
        CHECK_OK(custom_create(rig.runtime, &spec, &forces[i]));
        CHECK_OK(custom_fuse(forces[i], rig.force, &is_fused));
        CHECK(is_fused == (i == 0));
        CHECK_OK(custom_select(forces[i]));
    }
    const Request request = whole_request(system.spec.default_box);
    CHECK_OK(nonbonded_select(rig.force, &request, &rig.energy));
    CHECK_OK(runtime_launch(rig.runtime));
    CHECK(programs - before == 6); // the two on lists share the code that carries their values
    for (int i = 0; i < 3; i++)
        custom_destroy(forces[i]);
    rig_close(&rig);
    test_system_free(&system);
    device_context_destroy(context);
}

static void compile_generated_force_without_a_list(void) {
    const int column = 1;
    DeviceContext *context = open_gpu(90);
    TestSystem system = test_system_random(METHOD_CUTOFF_PERIODIC, test_box(BOX_CUBE, 3), 100, 1);
    Rig rig;
    CustomPairs *force = NULL;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_DOUBLE, false));
    CHECK_OK(runtime_open(rig.runtime, &rig.buffers, &(Evaluation){system.spec.default_box, true, true}));
    const CustomSpec spec = {
        PRODUCT_FORMULA,       1,    1, 1, 1, &column, system.spec.cutoff, rig.model->exclusion_starts,
        rig.model->exclusions, NULL, 0};
    CHECK_OK(custom_create(rig.runtime, &spec, &force));
    const int before = programs;
    CHECK_OK(custom_select(force));
    CHECK(custom_meets_all_pairs(force) && programs - before == 1);
    custom_destroy(force);
    rig_close(&rig);
    test_system_free(&system);
    device_context_destroy(context);
}

static const UpdateCode GENERATED_UPDATE = {
    "generated",
    "FUNCTION mixed generated(Update update, Atom *atom) {"
    "    atom->shift = mixed3_plus(widen(gaussian(update, atom, 0)), atom->force);"
    "    constrain_shifts(update, atom);"
    "    commit_shift(atom);"
    "    return 0;"
    "}",
    .value_count = 1,
    .draws = 1,
    .reads_forces = true,
    .solves = 1};

// With a large star, a pair, a chain and a loose site. hot_kernels.c has the update of a System without them.
static void compile_updates_of_rare_shapes(Precision precision) {
    const double masses[] = {12, 1, 1, 1, 1, 12, 12, 12, 12, 0};
    const Constraint constraints[] = {{{0, 1}, 0.1}, {{0, 2}, 0.1}, {{0, 3}, 0.1}, {{0, 4}, 0.1},
                                      {{5, 6}, 0.1}, {{6, 7}, 0.1}, {{7, 8}, 0.1}};
    const Site site = AVERAGE_SITE(9, {0, {0.5}}, {5, {0.5}});
    const Topology topology = {10,
                               7,
                               1,
                               masses,
                               constraints,
                               &site,
                               .largest_block = 64,
                               .pair_count = 1,
                               .pairs = &(AtomPair){{1, 2}}};
    DeviceContext *context = open_gpu(90);
    TestSystem system = test_system_empty(METHOD_NO_CUTOFF, test_box(BOX_CUBE, 6), topology.atom_count, 0);
    Rig rig;
    StepRig steps;
    CHECK_OK(rig_prepare(&rig, context, &system.spec, precision));
    rig.setup.has_no_pairs = true;
    CHECK_OK(runtime_create(&rig.setup, &rig.runtime));
    CHECK_OK(step_rig_open(&steps, &rig, &topology));
    Update *built_in = NULL, *generated = NULL, *again = NULL;
    const int before = programs;
    CHECK_OK(update_create(steps.updater, &LANGEVIN_CODE, &built_in));
    CHECK_OK(update_create(steps.updater, &GENERATED_UPDATE, &generated));
    CHECK_OK(update_create(steps.updater, &GENERATED_UPDATE, &again));
    CHECK(programs - before == 5); // two updates, their solvers, and the sites
    Chains *chains = NULL;
    Update *thermostated = NULL;
    CHECK_OK(chains_create(steps.updater, &(ChainShape){2, 3, 3, 7}, &chains));
    CHECK_OK(update_create(steps.updater,
                           precision == PRECISION_MIXED ? &NOSE_HOOVER_KICK_CODE : &NOSE_HOOVER_MOVE_CODE,
                           &thermostated));
    Globals *globals = NULL;
    StateWeights *weights = NULL;
    CHECK_OK(globals_create(3, &globals));
    CHECK_OK(globals_attach(globals, steps.stepper,
                            "FUNCTION void run_routine(int n, LOCAL precise *all, GLOBAL precise *values,"
                            "                          TABLE(precise) tables) {"
                            "    values[n] = rounded_product(exp(all[2]), tables[0]);"
                            "}",
                            &(DeviceBuffer){0}));
    CHECK_OK(state_weights_create(steps.stepper, (Stepper *[]){steps.stepper, steps.stepper},
                                  "FUNCTION void find_weights(const precise *values, precise *weights) {"
                                  "    weights[0] = weights[1] = exp(values[2]);"
                                  "}",
                                  &weights));
    GroupsApart *apart = NULL;
    Minimizer *minimizer = NULL;
    CHECK_OK(groups_apart_create(steps.stepper, NULL, &apart));
    CHECK_OK(minimizer_create(steps.stepper, constraints, topology.constraint_count, &minimizer));
    CHECK(programs - before == 12);
    minimizer_destroy(minimizer);
    groups_apart_destroy(apart);
    state_weights_destroy(weights);
    globals_destroy(globals);
    update_destroy(thermostated);
    chains_destroy(chains);
    update_destroy(again);
    update_destroy(generated);
    update_destroy(built_in);
    step_rig_close(&steps);
    rig_close(&rig);
    test_system_free(&system);
    device_context_destroy(context);
}

// The three passes of a solvent and the hand-over, and before them the bounds if tiles are culled.
static void compile_all_pairs(Method method, int atoms, Precision precision, int expected) {
    const int before = programs;
    DeviceContext *context = open_gpu(90);
    TestSystem system = test_system_random(method, test_box(BOX_CUBE, 6), atoms, 1);
    TestSolvent solvent;
    test_solvent_fill(&solvent, &system, 1);
    Rig rig;
    CHECK_OK(rig_open_all_pairs(&rig, context, &system.spec, &solvent.solvent, precision));
    const Request request = whole_request(system.spec.default_box);
    CHECK_OK(rig_begin(&rig, &request));
    CHECK(programs - before == expected);
    rig_close(&rig);
    free(solvent.atoms);
    test_system_free(&system);
    device_context_destroy(context);
}

static void compile_biases(Precision precision) {
    const int before = programs;
    DeviceContext *context = open_gpu(75);
    TestSystem system = test_system_random(METHOD_NO_CUTOFF, test_box(BOX_CUBE, 3), 40, 1);
    Rig rig;
    Biases *biases = NULL;
    CHECK_OK(rig_prepare(&rig, context, &system.spec, precision));
    rig.setup.has_no_pairs = true;
    CHECK_OK(runtime_create(&rig.setup, &rig.runtime));
    CHECK_OK(launch_sample_bias(&rig, system.spec.default_box, &biases));
    CHECK(programs - before == 1);
    biases_destroy(biases);
    rig_close(&rig);
    test_system_free(&system);
    device_context_destroy(context);
}

int main(int argc, char **argv) {
    folder = argc > 1 ? argv[1] : NULL;
    const size_t cases = argc > 2 ? strtoul(argv[2], NULL, 10) : SIZE_MAX;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES && i < cases; i++) {
        const int before = programs;
        DeviceContext *context = open_gpu(CASES[i].capability);
        TestSystem system = test_system_random(CASES[i].method, test_box(BOX_CUBE, CASES[i].width), ATOMS, 1);
        system.spec.mesh_method = CASES[i].mesh_method;
        system.spec.use_switch = system.spec.periodic_exceptions = CASES[i].method == METHOD_CUTOFF_PERIODIC;
        system.spec.switch_distance = 0.7;
        static const int types[ATOMS];
        const PairCoefficients table = {1e-6, 1e-3, CASES[i].is_alchemical ? 0 : 1e-2};
        if (CASES[i].additions.mixing == MIXING_TABLE) {
            system.spec.additions = CASES[i].additions;
            system.spec.additions.type_count = 1;
            system.spec.additions.types = types;
            system.spec.additions.table = &table;
        }
        TestAlchemy alchemy = {0};
        if (CASES[i].is_alchemical)
            test_alchemy_add(&alchemy, &system, 1);
        Rig rig;
        mock_evaluate(&rig, context, &system, CASES[i].precision);
        const Request request = whole_request(system.spec.default_box);
        if (CASES[i].additions.mixing == MIXING_TABLE)
            CHECK_OK(nonbonded_analyze(rig.force, &rig.buffers, &request, rig.forces, &(Analysis){0}));
        CHECK(programs - before == CASES[i].programs);
        if (CASES[i].is_alchemical)
            CHECK_OK(nonbonded_set_displaced(rig.force, (int[]){3, 4}, 2));
        CHECK(programs - before == CASES[i].programs + CASES[i].is_alchemical);
        rig_close(&rig);
        test_alchemy_free(&alchemy);
        test_system_free(&system);
        device_context_destroy(context);
    }
    if (argc > 2)
        return 0;
    compile_generated_forces();
    compile_generated_force_without_a_list();
    compile_all_pairs(METHOD_NO_CUTOFF, 300, PRECISION_MIXED, 4);
    compile_all_pairs(METHOD_CUTOFF_PERIODIC, ATOMS, PRECISION_DOUBLE, 5);
    compile_biases(PRECISION_MIXED);
    compile_biases(PRECISION_DOUBLE);
    compile_updates_of_rare_shapes(PRECISION_SINGLE);
    compile_updates_of_rare_shapes(PRECISION_MIXED);
    return 0;
}
