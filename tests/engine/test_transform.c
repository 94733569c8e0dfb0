// The mesh's transform agrees with the host's for each way in which an axis splits into passes.
#include "rig.h"
#include "support/test_context.h"

// Each axis meets a prime, a square, a power of two, and odd and even passes with and without twiddles. The
// last needs narrower groups of lines to fit in local memory.
static const int SIZES[][3] = {{35, 24, 16}, {16, 13, 35}, {13, 27, 28}, {25, 35, 13},
                               {24, 16, 27}, {6, 25, 125}, {200, 100, 6}};
enum { SIZE_COUNT = sizeof SIZES / sizeof *SIZES };

static void check_size(DeviceContext *context, Precision precision, const int size[3]) {
    printf("precision %d, %d x %d x %d\n", precision, size[0], size[1], size[2]);
    Request request = whole_request(test_box(BOX_TRICLINIC, 1.9));
    request.direct = false;
    TestSystem system = test_system_random(METHOD_PME, request.box, 60, 5);
    system.spec.largest_fft_factor = 13;
    system.spec.mesh_method = MESH_BSPLINE;
    // So sharp a split gives weight to the highest frequencies too.
    system.spec.coulomb_request = (MeshRequest){6, {size[0], size[1], size[2]}};
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, precision, false));
    rig_evaluate_and_check(&rig, &request, system.positions);
    rig_check_analysis(&rig, &request, system.positions); // on the sources that the first has cleared
    rig_close(&rig);
    test_system_free(&system);
}

int main(void) {
    DeviceContext *context = test_context();
    // On meshes this fine, some atoms lie in their supercluster's tile and others stray from it.
    CHECK(setenv("FASTNB_TUNING", "small_atoms=0", 1) == 0);
    for (int i = 0; i < SIZE_COUNT; i++)
        check_size(context, PRECISION_MIXED, SIZES[i]);
    // The kind of program that this device doesn't take by itself.
    CHECK(setenv("FASTNB_TUNING", device_info(context)->is_cpu ? "transform=2" : "transform=1", 1) == 0);
    check_size(context, PRECISION_MIXED, SIZES[0]);
    CHECK(unsetenv("FASTNB_TUNING") == 0);
    check_size(context, PRECISION_DOUBLE, SIZES[0]);
    check_size(context, PRECISION_DOUBLE, SIZES[SIZE_COUNT - 1]);
    device_context_destroy(context);
    return 0;
}
