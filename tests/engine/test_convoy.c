// A convoy launches each member's step once, in few graphs, and its joint kernels compile.
#include "cuda/cuda_compiler.h"
#include "mock_simulation.h"
#include "step/convoy.h"
#include "support/check.h"

enum { CAPABILITY = 90, MEMBERS = 3, STEPS = 10 * LARGEST_BATCH + 3 };

static Simulation runs[MEMBERS];
static int joint_programs;

static Status compile(DeviceProgram *program, const char *text, DeviceBinary *binary) {
    if (!strstr(text, "#define JOINT_KERNEL"))
        return STATUS_OK;
    joint_programs++;
    return cuda_compile_text(text, CAPABILITY, binary);
}

// The last member is also asked for its state after so many steps.
static void travel(int interruption) {
    StepQueue *queues[MEMBERS];
    for (int i = MEMBERS - 1; i >= 0; i--) {
        start_counting(&runs[i], 0);
        convoy_enter(queues[i] = runs[i].queue);
    }
    for (int step = 1; step <= STEPS; step++) {
        for (int i = 0; i < MEMBERS; i++)
            add_steps(&runs[i], 1);
        if (step == interruption) {
            const int waits = mock_log.waits_for_others;
            CHECK_OK(device_stream_synchronize(runs[MEMBERS - 1].rig.setup.stream));
            CHECK(mock_log.waits_for_others == waits + 1);
        }
        if (step % LARGEST_BATCH == 0 || step == STEPS)
            CHECK_OK(convoy_launch(queues, MEMBERS));
    }
    for (int i = 0; i < MEMBERS; i++) {
        CHECK_OK(convoy_leave(queues[i]));
        CHECK(!queues[i]->leader);
    }
    CHECK(mock_log.runs == MEMBERS * STEPS);
}

int main(void) {
    for (int i = 0; i < MEMBERS; i++)
        simulation_open(&runs[i], mock_context(mock_gpu(CAPABILITY), cuda_dialect, compile), METHOD_PME,
                        200 + i, MEMBERS - 1);
    travel(0);
    CHECK(mock_log.graphs == 10 + 2 && joint_programs >= 8);
    travel(LARGEST_BATCH + 5);
    CHECK(mock_log.graphs == 10 + 2 + 2 + 3); // 5 steps are two graphs, and the next 11 are three
    for (int i = 0; i < MEMBERS; i++)
        simulation_close(&runs[i]);
    return 0;
}
