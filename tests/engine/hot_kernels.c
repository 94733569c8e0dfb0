#include "hot_kernels.h"

#include "rig_step.h"
#include "step/scaling.h"

static const char *const HOT[] = {"search_pairs",   "direct_forces", "spread",       "gather",
                                  "transform_mesh", "solve_mesh",    "restore_mesh", "sort_atoms",
                                  "add_bonded",     "run_update"};
// The bounds that are fastest on an H100 spill a word or two.
enum { HOT_COUNT = sizeof HOT / sizeof *HOT, HARMLESS_BYTES = 16 };

static int hot_seen;

void note_spills(const char *kernel, long bytes) {
    for (int i = 0; i < HOT_COUNT; i++)
        if (strcmp(kernel, HOT[i]) == 0) {
            printf("  %s spills %ld bytes\n", kernel, bytes);
            CHECK(bytes <= HARMLESS_BYTES);
            hot_seen++;
        }
}

// Those of a step beside the pair forces, for rigid water with a site.
static void compile_step(Rig *rig) {
    const double masses[] = {16, 1, 1, 0};
    const Constraint constraints[] = {{{0, 1}, 0.1}, {{0, 2}, 0.1}, {{1, 2}, 0.16}};
    const Site site = AVERAGE_SITE(3, {0, {0.8}}, {1, {0.1}}, {2, {0.1}});
    StepRig steps;
    Update *update = NULL;
    CHECK_OK(step_rig_open(&steps, rig, &(Topology){4, 3, 1, masses, constraints, .sites = &site}));
    CHECK_OK(update_create(steps.updater, &LANGEVIN_CODE, &update));
    CHECK_OK(stepper_compile(steps.stepper));

    Scaling *scaling = NULL;
    CHECK_OK(scaling_create(&steps.stepper->config, &steps.openmm, &(Molecules){1, (int[]){0, 1}, (int[]){0}},
                            &scaling));

    scaling_destroy(scaling);
    update_destroy(update);
    step_rig_close(&steps);
}

void check_hot_kernels(DeviceContext *context) {
    TestSystem system = test_system_random(METHOD_PME, test_box(BOX_CUBE, 6), 20000, 1);
    system.spec.mesh_method = MESH_PROLATE;
    Rig rig;
    hot_seen = 0;
    mock_evaluate(&rig, context, &system, PRECISION_MIXED);
    compile_step(&rig);
    CHECK(hot_seen == HOT_COUNT);
    rig_close(&rig);
    test_system_free(&system);
    device_context_destroy(context);
}
