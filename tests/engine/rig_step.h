// Adds to a rig what a step needs beside the pair forces, as OpenMM would own it.
#pragma once

#include "bonded/bonded.h"
#include "rig.h"
#include "step/step.h"

extern const UpdateCode VERLET_CODE, LANGEVIN_CODE, NOSE_HOOVER_KICK_CODE, NOSE_HOOVER_MOVE_CODE;
// One pair formula: global * first * second / r, with its derivative by the global.
extern const char PRODUCT_FORMULA[];

// Of parents that are each written {atom, {weight}}.
#define AVERAGE_SITE(site, ...)                                                                              \
    {                                                                                                        \
        SITE_AVERAGE, site, sizeof((SiteParent[]){__VA_ARGS__}) / sizeof(SiteParent),                        \
            .parents = (SiteParent[]) {                                                                      \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }

typedef struct StepRig {
    Rig *rig;
    OpenMMState openmm;
    Stepper *stepper;
    Updater *updater;
    DeviceBuffer noise;
} StepRig;

// On the rig's runtime. It is to be closed before the rig, whether or not this succeeds.
Status step_rig_open(StepRig *steps, Rig *rig, const Topology *topology);
void step_rig_close(StepRig *steps);

// For updates that draw. The noise is always the same.
Status step_rig_seed_noise(StepRig *steps);

// Three doubles an atom, in mixed precision.
void step_rig_set_velocities(const StepRig *steps, const double *masses, const double *velocities);
void step_rig_get_state(const StepRig *steps, double *positions, double *velocities);
