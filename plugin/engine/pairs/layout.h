// What the host and the kernels both know about the pair list. Compiled as C and as kernel source.
#pragma once

// A cluster's list is one or more segments. A segment's entries are ordered by bin. Those of the inner bins
// were inside the cutoff when the list was built. The outer ones lie in shells of growing distance.
enum { BIN_MASKED, BIN_FULL, BIN_LIGHT, BIN_FIRST_SHELL };
#define SHELL_COUNT 8
#define BIN_COUNT (BIN_FIRST_SHELL + SHELL_COUNT)

// An entry is a slot, below the index of its periodic image.
#define SLOT_BITS 27

// An analysis sums Coulomb's energy, the other energy, and the virial's xx, yy, zz, xy, yz and zx.
#define TALLY_PARTS 8

#define POOL_UNIT 8 // words
#define SEGMENT_CAPACITY 1024

// A list's counters in the atoms' state. Each part of a cluster's list has a first segment, which is not
// counted.
enum { LIST_POOL_USED, LIST_LATER_SEGMENTS, LIST_COUNTERS };

// In the pool come its entries, then a word for each masked entry with a bit for each excluded atom.
typedef struct Segment {
    int cluster;
    unsigned int start; // in pool units
    int ends[BIN_COUNT];
} Segment;

#define WALK_BLOCK 128 // see surroundings.cl
