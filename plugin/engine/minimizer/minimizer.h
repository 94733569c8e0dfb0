// OpenMM's LocalEnergyMinimizer: L-BFGS, with springs in the place of the constraints. The line search runs
// on the device, so the host need not wait for each evaluation.
#pragma once

#include "step/constraint_groups.h"
#include "step/step.h"

typedef struct TrialEnergy {
    double on_host;
    bool is_partly_on_device; // in OpenMM's buffer, where nobody has waited for it
    bool has_run_sequel;
} TrialEnergy;

// After an iteration. The arrays have three numbers for each particle.
typedef struct MinimizerReport {
    int iteration; // from zero, and anew whenever the springs are tightened
    const double *positions, *gradient;
    double system_energy, spring_energy, stiffness, constraint_error;
} MinimizerReport;

typedef struct MinimizerJob {
    double tolerance;            // for the gradient's length, over the root of the number of atoms
    double constraint_tolerance; // which the positions meet at the start
    int most_iterations;         // for one stiffness of the springs; zero for no limit
    void *host;                  // for these functions
    // Evaluates at OpenMM's positions, into its forces. It must place the virtual sites first. Given a
    // sequel, it may run both so many times instead, as one step.
    Status (*evaluate)(void *host, const Sequel *sequel, int repeats, TrialEnergy *energy);
    Status (*report)(void *host, const MinimizerReport *report, bool *stops); // may be NULL
} MinimizerJob;

typedef struct Minimizer Minimizer;

// The stepper must outlive it.
Status minimizer_create(Stepper *stepper, const Constraint *constraints, int constraint_count,
                        Minimizer **minimizer);
void minimizer_destroy(Minimizer *minimizer);

// Leaves the result in OpenMM's positions, but for the virtual sites. It is stuck if the energy there is not
// finite, or if it can't get out of a clash.
Status minimizer_run(Minimizer *minimizer, const MinimizerJob *job, bool *is_stuck);
