// What the host and the kernels both know about the pair list. Compiled as C and as kernel source.
#ifndef PAIRS_LAYOUT_H
#define PAIRS_LAYOUT_H

// A cluster's list is one or more segments. A segment's entries are ordered by bin. Those of the inner bins
// were inside the cutoff when the list was built. The outer ones lie in shells of growing distance.
enum { BIN_MASKED, BIN_LJ, BIN_NO_LJ, BIN_FIRST_SHELL };
#define SHELL_COUNT 8
#define BIN_COUNT (BIN_FIRST_SHELL + SHELL_COUNT)

// An entry is a slot, below the index of its periodic image.
#define SLOT_BITS 27

// An analysis sums Coulomb's energy, the LJ energy, and the virial's xx, yy, zz, xy, yz and zx.
#define TALLY_PARTS 8

#define POOL_UNIT 8 // words

// In the pool come its entries, then a word for each masked entry with a bit for each excluded atom.
typedef struct Segment {
    int cluster;
    unsigned int start; // in pool units
    int ends[BIN_COUNT];
} Segment;

// The perturbed particles' kernels. A core, a particle and a changing exception have ROWS_EACH rows of four
// reals each, in that order. A core's gradient is summed in CORE_COPIES places, so that atomics don't queue.
#define PERTURBED_GROUP 128
#define ROWS_EACH 2
#define CORE_COPIES 64

typedef struct PerturbedCounts {
    int subsets, cores, soft, particles, changing; // as in the model
    int active_particles, active_exceptions;       // the first so many are computed
    int teams;                                     // groups that share a particle
} PerturbedCounts;

#endif
