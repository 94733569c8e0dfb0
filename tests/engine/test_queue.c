// The queue launches each step once, and in few graphs. A device that only counts shows that.
#include "mock_device.h"
#include "rig_step.h"
#include "runtime/module.h"
#include "step/queue.h"
#include "support/check.h"

#include <limits.h>

enum { COUNT = 200, STEPS = 300 };

typedef struct Simulation {
    Rig rig;
    StepRig steps;
    Update *verlet;
    StepQueue *queue;
    Box box;
} Simulation;

static Status compile_nothing(DeviceProgram *program, const char *text, DeviceBinary *binary) {
    return STATUS_OK;
}

static void add_steps(Simulation *run, int count) {
    Step step = {0};
    step_add(&step, (StepStage){.action = STEP_EVALUATE});
    step_add_update(&step, (UpdateRequest){.update = run->verlet}, STEP_IN_TURN, 0);
    Request request = whole_request(run->box);
    request.energy = false;
    for (int i = 0; i < count; i++) {
        CHECK_OK(runtime_open(run->rig.runtime, &run->rig.buffers, &(Evaluation){run->box, true, false}));
        CHECK_OK(nonbonded_select(run->rig.force, &request, &run->rig.energy));
        CHECK_OK(step_queue_add(run->queue, &step));
    }
}

// A step ends with its update, so that is the kernel to count.
static void start_counting(Simulation *run, int captures_to_spoil) {
    add_steps(run, 1);
    CHECK_OK(device_run_deferred(run->rig.setup.context));
    runtime_forget_plans(run->rig.runtime);
    mock_log = (MockLog){.watched = mock_log.latest, .captures_to_spoil = captures_to_spoil};
}

static void test_steps_are_gathered(Simulation *run, int captures_to_spoil, int most_graphs) {
    start_counting(run, captures_to_spoil);
    add_steps(run, STEPS);
    CHECK(mock_log.runs < STEPS);
    CHECK_OK(device_stream_synchronize(run->rig.setup.stream));
    CHECK(mock_log.runs == STEPS);
    CHECK(mock_log.graphs <= most_graphs && (mock_log.graphs > 0) == (most_graphs > 0));
}

static void test_a_step_after_other_work_goes_at_once(Simulation *run) {
    start_counting(run, 0);
    for (int i = 1; i <= STEPS; i++) {
        add_steps(run, 1);
        CHECK(mock_log.runs == i);
        CHECK_OK(device_stream_synchronize(run->rig.setup.stream));
    }
}

int main(void) {
    DeviceContext *context = mock_context(mock_gpu(90), "", compile_nothing);
    TestSystem system = test_system_random(METHOD_CUTOFF_PERIODIC, test_box(BOX_CUBE, 2.1), COUNT, 3);
    static Simulation run;
    double masses[COUNT];
    for (int i = 0; i < COUNT; i++)
        masses[i] = 1;
    run.box = system.spec.default_box;
    CHECK_OK(rig_prepare(&run.rig, context, &system.spec, PRECISION_MIXED));
    CHECK_OK(rig_start(&run.rig));
    CHECK_OK(step_rig_open(&run.steps, &run.rig, &(Topology){.atom_count = COUNT, .masses = masses}));
    CHECK_OK(update_create(run.steps.updater, &VERLET_CODE, &run.verlet));
    CHECK_OK(update_set_values(run.verlet, (double[INTEGRATOR_VALUES]){0}));
    CHECK_OK(step_queue_create(run.steps.stepper, &run.queue));

    test_steps_are_gathered(&run, 0, STEPS / 8);
    test_steps_are_gathered(&run, 2, STEPS / 8);
    test_steps_are_gathered(&run, INT_MAX, 0);
    test_a_step_after_other_work_goes_at_once(&run);

    step_queue_destroy(run.queue);
    update_destroy(run.verlet);
    step_rig_close(&run.steps);
    rig_close(&run.rig);
    test_system_free(&system);
    device_context_destroy(context);
    return 0;
}
