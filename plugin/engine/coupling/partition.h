// Divides coupled constraints among blocks of threads that need not hear from each other. Small molecules lie
// whole in a block. A large one is cut into pieces, and each block also solves a halo around its piece, which
// is so wide that what lies beyond it has no effect within the tolerance.
#pragma once

#include "coupling/graph.h"

typedef struct Partition {
    int atom_count;
    int block_size, block_count; // there are no blocks without constraints
    int most_links, most_degree;
    bool has_halos;
    CoupledThread *threads;
    double *lengths; // by thread; zero for none
    // For each atom of the System: the thread that owns it, and one of another block that has a constraint
    // from its own atoms to this one, and must agree on it. Each is negative for none.
    int (*atom_threads)[2];
    Owner owner;
} Partition;

// Gives STATUS_UNSUPPORTED, with the reason, for constraints that blocks of up to `largest_block` threads
// can't solve well. `partition` starts zeroed, and its owner is released whether or not this succeeds.
Status partition_find(const GraphSpec *spec, int largest_block, Partition *partition);
