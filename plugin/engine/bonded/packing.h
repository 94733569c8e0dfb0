// Packs interactions that share atoms into quads, so that a thread computes several from the same positions.
#pragma once

#include "base/owner.h"
#include "bonded/interactions.h"

// As layout.h describes it.
typedef struct Quad {
    int atoms[CORNERS];        // -1 for none
    int rows[LISTED_PAIR + 1]; // by kind
    int settings, pairs;       // the third and the fourth of its links
} Quad;

// Each interaction goes to exactly one quad. The quads are in the order of their atoms, so that neighbours
// share many. They belong to `owner`.
Status pack_quads(Owner *owner, Interactions terms, Interactions pairs, Quad **quads, size_t *count);
