// What the bonded kernel computes, as the host lists it.
#pragma once

#include "bonded/layout.h"

#include <stdbool.h>
#include <stddef.h>

// A bond, an angle, a dihedral or a pair, with the terms from `first_term` on. Only a dihedral has several,
// up to MOST_TERMS, and only a pair may have none. A pair's group and periodicity are its source's affair.
typedef struct BondedAtoms {
    BondedKind kind;
    int atoms[CORNERS]; // -1 for none
    int first_term, term_count, force_group;
    bool is_periodic;
} BondedAtoms;

typedef struct Interactions {
    const BondedAtoms *items;
    size_t count;
} Interactions;
