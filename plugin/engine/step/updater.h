// What all updates of one Context share on the device: the constraint groups, the noise and the programs.
#pragma once

#include "step/constraint_groups.h"
#include "step/stepper.h"

typedef struct Updater {
    Stepper *stepper;
    int most_group_atoms;
    size_t blocks; // of an update
    double total_mass;

    Owner owner;
    DeviceBuffer atoms, squares, sites, weights;
    DeviceBuffer stock_noise;  // OpenMM's random numbers, which checkpoints hold
    DeviceBuffer noise_states; // by block, or on a CPU by thread
    DeviceBuffer partial_sums; // by block, of the latest update that sums
    struct UpdateKernel *kernels;
} Updater;

// The stepper must outlive it.
Status updater_create(Stepper *stepper, const ConstraintGroups *groups, Updater **updater);
void updater_destroy(Updater *updater);

// Before an update that draws, if OpenMM may have replaced that buffer.
void updater_set_stock_noise(Updater *updater, DeviceBuffer noise);
// Goes on with the noise from the state in OpenMM's buffer, if an update has left one there. Waits for the
// device.
Status updater_resume_noise(Updater *updater, bool *is_found);
// Starts the noise anew, from OpenMM's random numbers in this element. Waits for the device.
Status updater_seed_noise(Updater *updater, int element);
