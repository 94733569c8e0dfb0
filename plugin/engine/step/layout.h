// What the host and the kernels both know about an update. Compiled as C and as kernel source.
#pragma once

#define UPDATE_BLOCK 64
#define TOTAL_BLOCK 128 // of the kernels that sum over atoms
#define TOTAL_ITEMS 4   // for each of their threads
// A constraint group's atoms fill one row of a table, or two if it is a large star.
#define ROW_ATOMS 4
#define MOST_GROUP_ATOMS 8
#define NO_ATOM (-1)

// In the place of the fourth atom: the third constraint joins the second and the third atom.
#define TRIANGLE (-2)

// A NaN's bits, so none of OpenMM's random numbers.
#define NOISE_TAG 0x7fc0fa57u

// Sums that stay on the device, where an update reads them as `update.scalars`.
enum { SCALAR_POTENTIAL_ENERGY, SCALAR_OF_UPDATE, SCALAR_COUNT = 16 };

// What a built-in integrator's update finds in `update.values`. A generated one has only the first.
enum {
    CONSTRAINT_THRESHOLD,
    STEP_SIZE_VALUE,    // dt
    STEP_RATE,          // 1 / dt
    VELOCITY_LAG,       // the time by which the velocities are behind the positions
    FRICTION,           // gamma
    THERMAL_ENERGY,     // k T
    VELOCITY_RETAINED,  // a = exp(-gamma dt)
    NOISE_AT_UNIT_MASS, // b = sqrt(k T (1 - a^2))
    INTEGRATOR_VALUES
};

// What one launch of an update does beside its own code.
enum {
    // The force is the sum of these.
    FROM_OPENMM = 1,
    FROM_SORTED = 2, // the runtime's sums by slot; it also ends the evaluation
    FROM_KEPT = 4,
    // It has the evaluation in its own plan. So it takes the unsorted sums too, passes the sites' forces on,
    // and clears all that it has read.
    TAKES_FORCES = 8,

    KEEPS_FORCES = 16,
    REMOVES_CM_MOTION = 32, // before anything else
    STOCK_NOISE = 64,
};
