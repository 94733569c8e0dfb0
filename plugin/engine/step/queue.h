// OpenMM asks for one step at a time. The queue puts equal steps off, and launches them as one plan, in which
// they follow one another more closely.
//
// It is the device's deferred work, so whatever else uses the device layer finds its steps launched. Whoever
// goes past that layer must call device_run_deferred first.
#pragma once

#include "step/step.h"

enum { PLAN_SIZES = 5, LARGEST_BATCH = 1 << (PLAN_SIZES - 1) };

typedef struct StepQueue {
    Stepper *stepper;
    Plan *plans[PLAN_SIZES]; // of 1, 2, 4... steps, as far as the count has come
    int count, batch;
    Step opening; // what follows those steps: lists without an evaluation, which will join the next with one

    // For convoy.h.
    uint64_t shape; // of the latest step's plan
    bool is_in_convoy;
    const struct StepQueue *leader; // whose stream has steps of this one's that its own has yet to wait for
    DeviceEvent *progress;
} StepQueue;

// The stepper must outlive it.
Status step_queue_create(Stepper *stepper, StepQueue **queue);
void step_queue_destroy(StepQueue *queue);

// Like step_run, which it calls for a list that can't wait.
Status step_queue_add(StepQueue *queue, const Step *step);

// Starts the steps that it has counted.
Status step_queue_launch(StepQueue *queue);
// Makes it the device's deferred work.
void step_queue_defer(StepQueue *queue);
// Orders OpenMM's stream after its leader's, if it has one.
Status step_queue_catch_up(StepQueue *queue);
