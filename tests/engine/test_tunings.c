// The paths that this device doesn't take by default compute the same. Arguments: tunings to try instead.
#include "rig_alchemy.h"
#include "support/test_context.h"

static const char *const ANY_DEVICE[] = {"pool_percent=0",
                                         "coulomb_table=1",
                                         "streams=2",
                                         "overlap=0",
                                         "small_atoms=0",
                                         "small_atoms=1000",
                                         "small_atoms=0,split_bits=1",
                                         "split_bits=2,pool_percent=0",
                                         "merges_search=1",
                                         "merges_search=1,pool_percent=0",
                                         NULL};
static const char *const ANY_GPU[] = {"lanes=32,warp_primitives=0,sums=0,fused_phases=0",
                                      "lanes=64,sums=0,merges_search=0", NULL};
static const char *const NVIDIA[] = {"sums=1,graphs=0,streams=1,block_warps=2", "fused_phases=1,streams=1",
                                     "fused_phases=2", "small_atoms=0,merges_search=1,line_waves=0", NULL};

static void try_tunings(DeviceContext *context, const char *const *tunings, int count) {
    for (; *tunings; tunings++) {
        printf("%s\n", *tunings);
        CHECK(setenv("FASTNB_TUNING", *tunings, 1) == 0);
        Request request = whole_request(test_box(BOX_TRICLINIC, 1.9));
        TestSystem system = test_system_random(METHOD_PME, request.box, count, 5);
        TestAlchemy alchemy;
        test_alchemy_add(&alchemy, &system, 5);
        Rig rig;
        CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
        uint64_t state = 5;
        for (int step = 0; step < 2; step++) {
            // Only the kernel for forces alone builds its own list.
            request.energy = step > 0 || !strstr(*tunings, "merges_search");
            rig_check_alchemy(&rig, &request, system.positions, &state);
            for (int i = 0; i < 3 * count; i++)
                system.positions[i] += 0.05 * (test_random(&state) - 0.5);
        }
        CHECK((rig_report(&rig).list_overflows > 0) == (strstr(*tunings, "pool_percent=0") != NULL));
        rig_close(&rig);
        test_alchemy_free(&alchemy);
        test_system_free(&system);
    }
}

static void test_bad_tuning(DeviceContext *context, const char *tuning, const char *words) {
    CHECK(setenv("FASTNB_TUNING", tuning, 1) == 0);
    TestSystem system = test_system_random(METHOD_PME, test_box(BOX_CUBE, 2), 10, 5);
    Rig rig;
    CHECK_FAILS(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false), STATUS_INVALID, words);
    rig_close(&rig);
    test_system_free(&system);
}

int main(int argc, char **argv) {
    DeviceContext *context = test_context();
    if (argc > 1) {
        try_tunings(context, (const char *const *)argv + 1, 150); // few enough for an interpreter
    } else {
        test_bad_tuning(context, "lines=32", "unknown setting");
        test_bad_tuning(context, "buffer_percent=90", "from 1 to 45");
        test_bad_tuning(context, "lanes=5", "1, 32 or 64");
        try_tunings(context, ANY_DEVICE, 700);
        if (!device_info(context)->is_cpu)
            try_tunings(context, ANY_GPU, 700);
        if (device_info(context)->nvidia_capability > 0)
            try_tunings(context, NVIDIA, 700);
    }
    device_context_destroy(context);
    return 0;
}
