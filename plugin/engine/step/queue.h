// OpenMM asks for one step at a time. The queue puts equal steps off, and launches them as one plan, in which
// they follow one another more closely.
//
// It is the device's deferred work, so whatever else uses the device layer finds its steps launched. Whoever
// goes past that layer must call device_run_deferred first.
#pragma once

#include "step/step.h"

typedef struct StepQueue StepQueue;

// The stepper must outlive it.
Status step_queue_create(Stepper *stepper, StepQueue **queue);
void step_queue_destroy(StepQueue *queue);

// Like step_run, which it calls for a list that can't wait.
Status step_queue_add(StepQueue *queue, const Step *step);
