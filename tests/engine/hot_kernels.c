#include "hot_kernels.h"

static const char *const HOT[] = {"search_pairs",   "direct_forces", "spread",      "gather",
                                  "transform_mesh", "solve_mesh",    "restore_mesh"};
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

void check_hot_kernels(DeviceContext *context) {
    TestSystem system = test_system_random(METHOD_PME, test_box(BOX_CUBE, 6), 20000, 1);
    system.spec.mesh_method = MESH_PROLATE;
    Rig rig;
    hot_seen = 0;
    mock_evaluate(&rig, context, &system, PRECISION_MIXED);
    CHECK(hot_seen == HOT_COUNT);
    rig_close(&rig);
    test_system_free(&system);
    device_context_destroy(context);
}
