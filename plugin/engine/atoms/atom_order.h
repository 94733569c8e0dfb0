// Which of OpenMM's atoms holds each particle. OpenMM swaps molecules that it takes for identical.
#pragma once

#include "base/status.h"

typedef struct AtomOrder {
    int count;
    int *places;       // each particle's atom
    long long version; // grows with each new order
} AtomOrder;

// `order` starts zeroed, and is released whether or not this succeeds.
Status atom_order_initialize(AtomOrder *order, int count);
void atom_order_release(AtomOrder *order);

// `particles` has the particle of each atom.
void atom_order_set(AtomOrder *order, const int *particles);
