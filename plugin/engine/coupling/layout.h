// What the host and the kernels both know about coupled constraints. Compiled as C and as kernel source.
#pragma once

#define MOST_DEGREE 8                    // constraints at one atom
#define MOST_LINKS (2 * MOST_DEGREE - 2) // constraints that share an atom with one constraint

// Halos are wide enough for this tolerance of the constraints.
#define LEAST_TOLERANCE 1e-8f

// A thread of the solver has an atom and a constraint, which need have nothing to do with each other. A
// multiplier pushes its constraint's first atom along the bond, and the second against it.
typedef struct __attribute__((aligned(16))) CoupledThread {
    int atom;      // negative for none
    short ends[2]; // the threads of the constraint's atoms
    // Another constraint at end e, which has thread t, is 2 (t + 1) + e. It is negative if that end is the
    // first of one constraint and the second of the other. Zero is none.
    short links[MOST_LINKS];
    // The atom's constraints, each as 2 (t + 1), plus 1 where the atom is the second. Zero is none.
    short pushes[MOST_DEGREE];
    // How far a tolerance of 1 lets the atom's shift and its velocity be off.
    float shift_scale, velocity_scale;
    float least_eigenvalue; // an estimate for the block, which only affects the speed
} CoupledThread;
