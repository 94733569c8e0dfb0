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

// What one launch of an update does beside its own code.
enum {
    // The force is the sum of these.
    FROM_OPENMM = 1,
    FROM_ENGINE = 2, // also takes the bonded sums, passes the sites' forces on, and ends the evaluation
    FROM_KEPT = 4,

    KEEPS_FORCES = 8,
    REMOVES_CM_MOTION = 16, // of the centre of mass, before anything else
    STOCK_NOISE = 32,
};
