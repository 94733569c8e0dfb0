// The queue launches each step once, and in few graphs. A device that only counts shows that.
#include "mock_simulation.h"
#include "support/check.h"

#include <limits.h>

enum { COUNT = 200, STEPS = 300 };

static Status compile_nothing(DeviceProgram *program, const char *text, DeviceBinary *binary) {
    return STATUS_OK;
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
    static Simulation run;
    simulation_open(&run, mock_context(mock_gpu(90), "", compile_nothing), METHOD_CUTOFF_PERIODIC, COUNT, 0);
    test_steps_are_gathered(&run, 0, STEPS / 8);
    test_steps_are_gathered(&run, 2, STEPS / 8);
    test_steps_are_gathered(&run, INT_MAX, 0);
    test_a_step_after_other_work_goes_at_once(&run);
    simulation_close(&run);
    return 0;
}
