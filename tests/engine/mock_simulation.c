#include "mock_simulation.h"

#include "runtime/module.h"
#include "support/check.h"

void simulation_open(Simulation *run, DeviceContext *context, Method method, int atoms, int sharers) {
    run->system = test_system_random(method, test_box(BOX_CUBE, 2.1), atoms, 3);
    double *masses = calloc((size_t)atoms, sizeof *masses);
    for (int i = 0; i < atoms; i++)
        masses[i] = 1;
    CHECK_OK(rig_prepare(&run->rig, context, &run->system.spec, PRECISION_MIXED));
    run->rig.setup.sharers = sharers;
    CHECK_OK(rig_start(&run->rig));
    CHECK_OK(step_rig_open(&run->steps, &run->rig, &(Topology){.atom_count = atoms, .masses = masses}));
    CHECK_OK(update_create(run->steps.updater, &VERLET_CODE, &run->verlet));
    CHECK_OK(update_set_values(run->verlet, (double[INTEGRATOR_VALUES]){0}));
    CHECK_OK(step_queue_create(run->steps.stepper, &run->queue));
    free(masses);
}

void simulation_close(Simulation *run) {
    DeviceContext *context = run->rig.setup.context;
    step_queue_destroy(run->queue);
    update_destroy(run->verlet);
    step_rig_close(&run->steps);
    rig_close(&run->rig);
    test_system_free(&run->system);
    device_context_destroy(context);
}

void add_steps(Simulation *run, int count) {
    Step step = {0};
    step_add(&step, (StepStage){.action = STEP_EVALUATE});
    step_add_update(&step, (UpdateRequest){.update = run->verlet}, STEP_IN_TURN, 0);
    Request request = whole_request(run->system.spec.default_box);
    request.energy = false;
    for (int i = 0; i < count; i++) {
        CHECK_OK(runtime_open(run->rig.runtime, &run->rig.buffers,
                              &(Evaluation){run->system.spec.default_box, true, false}));
        CHECK_OK(nonbonded_select(run->rig.force, &request, &run->rig.energy));
        CHECK_OK(step_queue_add(run->queue, &step));
    }
}

void start_counting(Simulation *run, int captures_to_spoil) {
    add_steps(run, 1);
    CHECK_OK(device_run_deferred(run->rig.setup.context));
    runtime_forget_plans(run->rig.runtime);
    mock_log = (MockLog){.watched = mock_log.latest, .captures_to_spoil = captures_to_spoil};
}
