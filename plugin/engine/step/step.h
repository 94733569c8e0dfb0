// A step is a list of stages. One that has an evaluation runs as a single plan, whose key is the list:
//
//     { evaluate | OpenMM's terms, momentum } -> update
//     { evaluate | OpenMM's terms, kinetic energy } -> sum the energy -> send
//     { evaluate | OpenMM's terms } -> { sum the energy | update }
//     { evaluate | OpenMM's terms } -> sequel
//
// Any other list runs stage by stage on OpenMM's stream. An update also does the import and sums the momentum
// for the stages that follow it in the plan, so that repeats of the first list need no launches for those.
#pragma once

#include "step/update.h"

typedef enum StepAction {
    STEP_EVALUATE,     // the terms that the modules have selected, which are not launched otherwise
    STEP_CALL,         // for terms that OpenMM computes, and adds to its own buffers
    STEP_SUM_MOMENTUM, // for the next update, which must remove it
    STEP_UPDATE,       // the first after an evaluation of the forces takes them
    STEP_SUM_UPDATE,   // what the latest update gave, to a scalar
    STEP_SUM_ENERGY,   // all terms of an evaluation of the energy, to a scalar
    STEP_SEQUEL,       // to an evaluation of the energy, in the place of its sum
    STEP_SEND,         // the scalars, for stepper_receive
} StepAction;

typedef enum StepPlace {
    STEP_IN_TURN, // after all stages before it
    STEP_BESIDE,  // beside the evaluation, and after the earlier stages that are
} StepPlace;

// It may be recorded and replayed.
typedef struct StockTerms {
    Status (*enqueue)(void *argument, unsigned force_groups, DeviceStream *stream);
    void *argument;
} StockTerms;

// Stages that find the results in OpenMM's buffers. In a list that is repeated, they leave those zero.
typedef struct Sequel {
    Status (*add)(void *argument, Chain *chain); // may be NULL
    void *argument;
} Sequel;

// What an action does not need is zero.
typedef struct StepStage {
    StepAction action;
    StepPlace place;
    int scalar;
    unsigned force_groups;
    StockTerms terms;
    UpdateRequest request;
    Sequel sequel;
} StepStage;

enum { MOST_STEP_STAGES = 12 };

// A zeroed one is empty.
typedef struct Step {
    int count;   // may pass the limit, which step_run reports
    int repeats; // of a list that evaluates the forces, in its one plan; zero counts as one
    StepStage stages[MOST_STEP_STAGES];
} Step;

void step_add(Step *step, StepStage stage);
// With the sums that it reads and makes. Its own goes to `scalar`.
void step_add_update(Step *step, UpdateRequest request, StepPlace place, int scalar);

// With STEP_EVALUATE, it takes the place of runtime_launch; for the forces, of runtime_finish too.
Status step_run(Stepper *stepper, const Step *step);

bool step_has(const Step *step, StepAction action);

typedef struct Plan Plan;

// The parts of step_run for a list with an evaluation, around schedule_play_steps. The first does not touch
// the device if nothing has changed since the step before.
Status step_open(Stepper *stepper, const Step *step);
Status step_plan(Stepper *stepper, const Step *step, Plan **plan);
Status step_close(Stepper *stepper, const Step *step);
