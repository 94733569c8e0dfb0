// What all updates of one Context share on the device: the constraint groups, the noise and the centre of
// mass.
#pragma once

#include "kernel/config.h"
#include "step/constraint_groups.h"
#include "step/openmm_state.h"
#include "step/partial_sums.h"

typedef struct Stepper {
    KernelConfig config;
    int atom_count, most_group_atoms;
    size_t blocks; // of an update
    double total_mass;
    OpenMMState openmm; // the caller keeps this up to date
    DeviceBuffer members, squares, sites, weights;
    DeviceBuffer noise_states; // by block, or on a CPU by thread
    DeviceBuffer momentum;
    PartialSums sums; // of the latest update that sums
    DeviceProgram *program;
    DeviceKernel *sum_momentum;
} Stepper;

Status stepper_create(const KernelConfig *config, const ConstraintGroups *groups, Stepper **stepper);
void stepper_destroy(Stepper *stepper);

// Must come before each update with REMOVES_CM_MOTION, and nowhere else.
Status stepper_add_momentum(Stepper *stepper, Chain *chain);

// Goes on with the noise from the state in OpenMM's buffer, if an update has left one there. Waits for the
// device.
Status stepper_resume_noise(Stepper *stepper, bool *is_found);
// Starts the noise anew, from OpenMM's random numbers in this element. Waits for the device.
Status stepper_seed_noise(Stepper *stepper, int element);
