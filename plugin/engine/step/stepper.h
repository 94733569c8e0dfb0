// What all stages of a Context's steps share beside the runtime: OpenMM's arrays, and the sums over them.
#pragma once

#include "base/owner.h"
#include "runtime/runtime.h"
#include "step/layout.h"
#include "step/openmm_state.h"

typedef struct Stepper {
    Runtime *runtime;
    KernelConfig config;
    OpenMMState openmm;
    // Whether OpenMM's forces are zero, as an update that took them leaves them. Whoever writes them says so.
    bool forces_are_clear;

    Owner owner;
    DeviceBuffer scalars, partial_energies;
    DevicePinned arrived; // the scalars, on the host
    DeviceBuffer mirror;  // the same memory, if a sum can go there at once. A copy would take 5 us longer
    DeviceProgram *program;
    DeviceKernel *sum_blocks, *sum_to_scalar, *sum_momentum, *turn_scan, *set_values;
} Stepper;

static inline size_t blocks_to_sum(size_t count) {
    return blocks_for(count, TOTAL_BLOCK * TOTAL_ITEMS);
}

// The runtime must outlive it.
Status stepper_create(Runtime *runtime, const OpenMMState *openmm, Stepper **stepper);
void stepper_destroy(Stepper *stepper);

// The kernels of the sums. The functions below call this themselves.
Status stepper_compile(Stepper *stepper);

Status stepper_add_sum(Stepper *stepper, const DeviceBuffer *partial_sums, int scalar, Chain *chain);
// Of OpenMM's partial energies.
Status stepper_add_energy_sum(Stepper *stepper, int scalar, Chain *chain);
// The same for one of its derivatives, after an evaluation and in order on its stream.
Status stepper_sum_derivative(Stepper *stepper, int column, int scalar);
// Fills a buffer of `precise` numbers, in order on OpenMM's stream. It waits for the device only if they are
// many.
Status stepper_set_values(Stepper *stepper, const DeviceBuffer *buffer, const double *values);
// Has all scalars reach the host, without waiting.
Status stepper_add_send(Stepper *stepper, Chain *chain);

// Waits for OpenMM's stream.
Status stepper_check_positions(const Stepper *stepper, bool *are_finite);

// As it has arrived so far.
double stepper_peek(const Stepper *stepper, int scalar);
// As it was last sent. Waits for OpenMM's stream, and for nothing else.
Status stepper_receive(const Stepper *stepper, int scalar, double *value);
