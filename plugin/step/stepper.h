// What all moves of one Context share on the device: the bundles, the noise and the centre of mass.
#pragma once

#include "kernel/config.h"
#include "step/bundles.h"
#include "step/host_state.h"
#include "step/partial_sums.h"

typedef struct Stepper {
    KernelConfig config;
    int atom_count, most_bundle_atoms;
    size_t groups; // of a move
    double total_mass;
    HostState host; // the caller keeps this up to date
    DeviceBuffer members, squares, sites, weights;
    DeviceBuffer noise_states; // by group, or on a CPU by thread
    DeviceBuffer momentum;
    PartialSums sums; // of the latest move that sums
    DeviceProgram *program;
    DeviceKernel *sum_momentum;
} Stepper;

Status stepper_create(const KernelConfig *config, const Bundles *bundles, Stepper **stepper);
void stepper_destroy(Stepper *stepper);

// Must come before each move with REMOVES_DRIFT, and nowhere else.
Status stepper_add_momentum(Stepper *stepper, Chain *chain);

// Goes on with the noise from the state in the host's buffer, if a move has left one there. Waits for the
// device.
Status stepper_resume_noise(Stepper *stepper, bool *is_found);
// Starts the noise anew, from the host's random numbers in this element. Waits for the device.
Status stepper_seed_noise(Stepper *stepper, int element);
