// Compiles the engine's programs with NVRTC and no device, by setting engines up on a backend that does
// nothing else. With a folder as its argument, it leaves the cubins there for a disassembler; a number after
// it limits the cases.
#include "cuda/cuda_compiler.h"
#include "custom/custom_pairs.h"
#include "nvidia/features.h"
#include "rig_alchemy.h"
#include "support/check.h"

enum { ATOMS = 20000 };

static int capability, programs;
static const char *folder;

static Status describe(DeviceContext *context) {
    context->info = (DeviceInfo){.compute_units = 100,
                                 .subgroup_width = 32,
                                 .max_group_size = 1024,
                                 .local_bytes = 48 << 10,
                                 .max_buffer_bytes = 1U << 30,
                                 .has_fp64 = true,
                                 .has_int64_atomics = true,
                                 .has_graphs = capability != 80};
    describe_nvidia_features(capability, &context->info);
    return STATUS_OK;
}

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

static Status refuse_cached(DeviceProgram *program, DeviceBinary binary) {
    return STATUS_DEVICE;
}
static Status open_stream(DeviceStream *stream, DevicePriority priority) {
    return STATUS_OK;
}
static Status use_stream(DeviceStream *stream) {
    return STATUS_OK;
}
static Status order_stream(DeviceStream *stream, DeviceEvent *event) {
    return STATUS_OK;
}
static Status use_event(DeviceEvent *event) {
    return STATUS_OK;
}
static Status record_event(DeviceEvent *event, DeviceStream *stream) {
    return STATUS_OK;
}
static Status find_kernel(DeviceKernel *kernel, DeviceProgram *program) {
    return STATUS_OK;
}
static void drop_stream(DeviceStream *stream) {}
static void drop_event(DeviceEvent *event) {}
static void drop_buffer(DeviceContext *context, DeviceHandle buffer) {}
static void drop_program(DeviceProgram *program) {}
static void drop_kernel(DeviceKernel *kernel) {}
static void drop_pinned(DevicePinned *pinned) {
    free(pinned->data);
}
static Status clear(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes) {
    return STATUS_OK;
}

static Status take_pinned(DevicePinned *pinned) {
    pinned->data = malloc(pinned->bytes);
    return STATUS_OK;
}

static Status take_buffer(DeviceContext *context, size_t bytes, DeviceHandle *buffer) {
    *buffer = 1;
    return STATUS_OK;
}

static Status write_buffer(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes,
                           const void *host) {
    return STATUS_OK;
}

static Status read_buffer(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes,
                          void *host) {
    memset(host, 0, bytes);
    return STATUS_OK;
}

static Status launch(DeviceKernel *kernel, DeviceStream *stream, size_t groups, int group_size,
                     const DeviceArgument *arguments, size_t argument_count) {
    return STATUS_OK;
}

static Status capture(DeviceGraph *graph, DeviceStream *stream, Status (*enqueue)(void *), void *argument) {
    return enqueue(argument);
}

static Status replay(DeviceGraph *graph, DeviceStream *stream) {
    return STATUS_OK;
}

static void drop_graph(DeviceGraph *graph) {}

static const DeviceBackend COMPILER = {
    .dialect = cuda_dialect,
    .context_describe = describe,
    .stream_create = open_stream,
    .stream_destroy = drop_stream,
    .stream_synchronize = use_stream,
    .stream_wait = order_stream,
    .event_create = use_event,
    .event_destroy = drop_event,
    .event_record = record_event,
    .event_synchronize = use_event,
    .buffer_allocate = take_buffer,
    .buffer_free = drop_buffer,
    .buffer_clear = clear,
    .copy_to = write_buffer,
    .copy_from = read_buffer,
    .pinned_allocate = take_pinned,
    .pinned_free = drop_pinned,
    .program_compile = compile,
    .program_load = refuse_cached,
    .program_destroy = drop_program,
    .kernel_create = find_kernel,
    .kernel_destroy = drop_kernel,
    .launch = launch,
    .graph_capture = capture,
    .graph_launch = replay,
    .graph_destroy = drop_graph,
};

static Status plan_transform(void *host, const int size[3], DeviceStream *stream, FftPlan *plan) {
    const Rig *rig = host;
    const DeviceScalar real = rig->buffers.positions.type.scalar;
    const size_t points = (size_t)size[0] * (size_t)size[1] * (size_t)size[2];
    plan->real = device_buffer_borrow(rig->host.context, (DeviceType){real, 1}, points, 1);
    plan->spectrum = device_buffer_borrow(rig->host.context, (DeviceType){real, 2}, points, 1);
    return STATUS_OK;
}

static Status transform(void *handle, bool forward) {
    return STATUS_OK;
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
    {90, PRECISION_MIXED, METHOD_PME, MESH_PROLATE, 6, 5, {0}, true},
    {90, PRECISION_DOUBLE, METHOD_LJPME, MESH_BSPLINE, 12, 7, {0}, true},
    {80,
     PRECISION_MIXED,
     METHOD_PME,
     MESH_BSPLINE,
     3,
     7,
     {.mixing = MIXING_TABLE, .modifier = MODIFIER_CHARMM_FORCE_SWITCH},
     true},
    {80, PRECISION_SINGLE, METHOD_EWALD, MESH_BSPLINE, 3, 3, {0}, false},
    {75, PRECISION_MIXED, METHOD_CUTOFF_PERIODIC, MESH_AUTO, 3, 3, {.mixing = MIXING_TABLE}, false},
    {75, PRECISION_SINGLE, METHOD_NO_CUTOFF, MESH_AUTO, 3, 2, {0}, false},
};

static const char GENERATED[] =
    "FUNCTION void custom_particle(const real *parameters, GLOBAL const real *globals,"
    "                              GLOBAL const real *tables, real *values) { values[0] = parameters[0]; }"
    "FUNCTION CustomTerm custom_pair(real r2, real inverse, const real *first, const real *second,"
    "                                GLOBAL const real *globals, GLOBAL const real *tables) {"
    "    const real energy = first[0] * second[0] * inverse;"
    "    const CustomTerm term = {globals[0] * energy, globals[0] * energy / r2, {energy}};"
    "    return term;"
    "}";

// One force in the NonbondedForce's pass, one with a list of its own, and one with members.
static void compile_generated_forces(void) {
    const int before = programs, column = 1, member = 3;
    capability = 90;
    DeviceContext *context = NULL;
    CHECK_OK(device_context_adopt(&COMPILER, 1, 1, &context));
    TestSystem system = test_system_random(METHOD_CUTOFF_PERIODIC, test_box(BOX_CUBE, 6), ATOMS, 1);
    Rig rig;
    CHECK_OK(rig_open(&rig, context, &system.spec, PRECISION_MIXED, false));
    CHECK_OK(runtime_open(rig.runtime, &rig.buffers, &(Evaluation){system.spec.default_box, true, true}));
    CustomPairs *forces[3] = {0};
    for (int i = 0; i < 3; i++) {
        const CustomSpec spec = {GENERATED,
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
    CHECK(programs - before == 6);
    for (int i = 0; i < 3; i++)
        custom_destroy(forces[i]);
    rig_close(&rig);
    test_system_free(&system);
    device_context_destroy(context);
}

int main(int argc, char **argv) {
    folder = argc > 1 ? argv[1] : NULL;
    const size_t cases = argc > 2 ? strtoul(argv[2], NULL, 10) : SIZE_MAX;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES && i < cases; i++) {
        const int before = programs;
        capability = CASES[i].capability;
        DeviceContext *context = NULL;
        CHECK_OK(device_context_adopt(&COMPILER, 1, 1, &context));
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
        CHECK_OK(rig_prepare(&rig, context, &system.spec, CASES[i].precision));
        rig.host.fft = (FftProvider){.host = &rig, .create = plan_transform, .execute = transform};
        CHECK_OK(rig_start(&rig));
        const Request request = whole_request(system.spec.default_box);
        CHECK_OK(rig_begin(&rig, &request));
        if (CASES[i].additions.mixing == MIXING_TABLE)
            CHECK_OK(nonbonded_analyze(rig.force, &rig.buffers, &request, rig.forces, &(Analysis){0}));
        CHECK(programs - before == CASES[i].programs);
        rig_close(&rig);
        test_alchemy_free(&alchemy);
        test_system_free(&system);
        device_context_destroy(context);
    }
    if (argc <= 2)
        compile_generated_forces();
    return 0;
}
