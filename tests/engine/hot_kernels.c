#include "hot_kernels.h"

#include "runtime/module.h"
#include "step/scaling.h"
#include "step/whole_step.h"

static const char *const HOT[] = {"search_pairs", "direct_forces",  "spread",
                                  "gather",       "transform_mesh", "solve_mesh",
                                  "restore_mesh", "add_bonded",     "run_update"};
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
static void compile_step(const KernelConfig *config) {
    const double masses[] = {16, 1, 1, 0};
    const Constraint constraints[] = {{{0, 1}, 0.1}, {{0, 2}, 0.1}, {{1, 2}, 0.16}};
    const AverageSite site = {3, 3, {0, 1, 2}, {0.8, 0.1, 0.1}};
    ConstraintGroups groups = {0};
    CHECK_OK(constraint_groups_find(&(Topology){4, 3, 1, masses, constraints, &site, false}, &groups));
    Stepper *stepper = NULL;
    Update *update = NULL;
    CHECK_OK(stepper_create(config, &groups, &stepper));
    CHECK_OK(update_create(stepper, &LANGEVIN_MIDDLE_UPDATE, &update));
    CHECK_OK(update_run(&(UpdateRequest){.update = update, .flags = REMOVES_CM_MOTION}));

    const BondedTable table = {1, 1, &(BondedAtoms){{0, 1, -1, -1}, 0, 1, 0}, &(BondedTerm){{0}}};
    Bonded *bonded = NULL;
    CHECK_OK(bonded_create(config, &(BondedBuffers){0}, &table, &bonded));
    Scaling *scaling = NULL;
    CHECK_OK(scaling_create(config, &(OpenMMState){0}, &(Molecules){1, (int[]){0, 1}, (int[]){0}}, &scaling));

    scaling_destroy(scaling);
    bonded_destroy(bonded);
    update_destroy(update);
    stepper_destroy(stepper);
    constraint_groups_release(&groups);
}

void check_hot_kernels(DeviceContext *context) {
    TestSystem system = test_system_random(METHOD_PME, test_box(BOX_CUBE, 6), 20000, 1);
    system.spec.mesh_method = MESH_PROLATE;
    Rig rig;
    hot_seen = 0;
    mock_evaluate(&rig, context, &system, PRECISION_MIXED);
    compile_step(&rig.runtime->config);
    CHECK(hot_seen == HOT_COUNT);
    rig_close(&rig);
    test_system_free(&system);
    device_context_destroy(context);
}
