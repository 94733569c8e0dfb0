// The global variables of a CustomIntegrator. The host and the device each have a copy, of which one may be
// out of date. What follows from an energy or a sum is computed on the device, so that the host need not wait
// for those. Such work is gathered, and launched only when something needs its result.
#pragma once

#include "step/stepper.h"

typedef struct Globals Globals;

// Generated code, by its number, and the variables that it reads.
typedef struct GlobalRoutine {
    int number, input_count;
    const int *inputs;
} GlobalRoutine;

// They start as zeros, on the host.
Status globals_create(int count, Globals **globals);
void globals_destroy(Globals *globals);

// Before any call that leaves a value on the device, which must have doubles. `code` defines
//
//     void run_routine(int number, LOCAL precise *globals, GLOBAL precise *values, TABLE(precise) tables)
//
// The tables must outlive the variables.
Status globals_attach(Globals *globals, Stepper *stepper, const char *code, const DeviceBuffer *tables);

void globals_set(Globals *globals, int variable, double value);
// The host's copy. It is up to date in what has been set or fetched since the device last changed it.
const double *globals_on_host(const Globals *globals);
// Waits for the device only if one of the routine's inputs is there alone; with NULL, if any variable is.
Status globals_fetch(Globals *globals, const GlobalRoutine *reader);

// Adds one of the stepper's scalars to a variable.
Status globals_add_scalar(Globals *globals, int variable, int scalar);
// Call it before anything changes these scalars, which have a bit each.
Status globals_take_scalars(Globals *globals, uint32_t scalars);

// With a routine that sets this variable.
Status globals_compute(Globals *globals, const GlobalRoutine *routine, int variable);
// With one that fills these values, for the launches that follow.
Status globals_fill(Globals *globals, const GlobalRoutine *routine, const DeviceBuffer *values);
