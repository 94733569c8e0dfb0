// A simulation whose steps go through a queue, on a mock device.
#pragma once

#include "mock_device.h"
#include "rig_step.h"
#include "step/queue.h"

typedef struct Simulation {
    Rig rig;
    StepRig steps;
    Update *verlet;
    StepQueue *queue;
    TestSystem system;
} Simulation;

// It takes over the context.
void simulation_open(Simulation *run, DeviceContext *context, Method method, int atoms, int sharers);
void simulation_close(Simulation *run);

void add_steps(Simulation *run, int count);
// From now on the log counts its updates, of which each step has one.
void start_counting(Simulation *run, int captures_to_spoil);
