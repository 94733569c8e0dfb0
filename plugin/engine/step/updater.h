// What all updates of one Context share on the device: the constraint groups, the noise and the programs.
#pragma once

#include "step/constraint_groups.h"
#include "step/coupled.h"
#include "step/loose_sites.h"
#include "step/stepper.h"

typedef struct Updater {
    Stepper *stepper;
    bool has_large_stars, has_pairs;
    size_t blocks;         // of an update
    double momentum_scale; // see momentum.cl

    Owner owner;
    DeviceBuffer lanes, squares, weights;
    DeviceBuffer momentum, momentum_turns;
    DeviceBuffer stock_noise;  // OpenMM's random numbers, which checkpoints hold
    DeviceBuffer noise_states; // by block
    DeviceBuffer partial_sums; // by block, of the latest update that sums
    Coupled coupled;
    LooseSites loose_sites;
    struct UpdateKernel *kernels;
} Updater;

// The stepper must outlive it.
Status updater_create(Stepper *stepper, const ConstraintGroups *groups, Updater **updater);
void updater_destroy(Updater *updater);

// Must come before each update with REMOVES_CM_MOTION, and nowhere else. An update with SUMS_MOMENTUM takes
// its place.
Status updater_add_momentum(const Updater *updater, bool follows_orders, Chain *chain);

// Before an update, if ConstraintGroups says that a site needs it. Waits for the device if it has changed.
Status updater_set_box(Updater *updater, const Box *box);

// Before an update that draws, if OpenMM may have replaced that buffer.
void updater_set_stock_noise(Updater *updater, DeviceBuffer noise);
// Goes on with the noise from the state in OpenMM's buffer, if an update has left one there. Waits for the
// device.
Status updater_resume_noise(Updater *updater, bool *is_found);
// Starts the noise anew, from OpenMM's random numbers in this element. Waits for the device.
Status updater_seed_noise(Updater *updater, int element);
