// What the host and the kernels both know about the pair list. Compiled as C and as kernel source.
#pragma once

// A cluster's list is one or more segments. A segment's entries are ordered by bin. Those of the inner bins
// were inside the cutoff when the list was built, or may have exclusions. The outer ones lie in shells that
// are equally thick in the square of their distance.
enum { BIN_LIGHT, BIN_FULL, BIN_MASKED, BIN_FIRST_SHELL };
#define SHELL_COUNT 11
#define BIN_COUNT (BIN_FIRST_SHELL + SHELL_COUNT)

// An entry is a slot, below the index of its periodic image.
#define SLOT_BITS 27

// What a kernel gives. Any that computes pairs gives the derivatives, as stock's kernels do.
enum { OUTPUT_FORCES = 1, OUTPUT_ENERGY = 2, OUTPUT_DERIVATIVES = 4 };

// An analysis sums Coulomb's energy, the other energy, and the virial's xx, yy, zz, xy, yz and zx.
#define TALLY_PARTS 8

#define POOL_UNIT 8 // words
// A segment other than a list's first takes at least this many words, which bounds the number of segments.
#define LEAST_LATER_SEGMENT 256

// A list's counters in the atoms' state. A task is one part of one cluster's list, and its first segment has
// the task's index. Those segments are not counted, and neither is the first task of each warp of the search.
enum { LIST_POOL_USED, LIST_LATER_SEGMENTS, LIST_LATER_TASKS, LIST_COUNTERS };

// The clusters past the whole ones have 2^bits parts each. Their warps start last, and so must end soonest.
typedef struct Division {
    int whole, bits;
} Division;

#define TASK_COUNT(division, clusters)                                                                       \
    ((division).whole + (((clusters) - (division).whole) << (division).bits))
#define PART_BITS(division, task) ((task) < (division).whole ? 0 : (division).bits)
#define CLUSTER_OF(division, task)                                                                           \
    ((division).whole + (((task) - (division).whole) >> PART_BITS(division, task)))

// In the pool come its entries, then a byte for each masked entry with a bit for each excluded atom.
typedef struct Segment {
    unsigned int start; // in pool units
    int next;           // of the same list, or zero
    int ends[BIN_COUNT];
} Segment;

#define WALK_BLOCK 128 // see surroundings.cl
