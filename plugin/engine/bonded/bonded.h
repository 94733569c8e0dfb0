// The harmonic bonds, harmonic angles and periodic torsions of one Context, as a module with one kernel. In
// an evaluation with listed pairs, it shares their launch; see listed_pairs.h.
#pragma once

#include "bonded/interactions.h"
#include "runtime/runtime.h"

typedef struct BondedTerm {
    double values[4];
} BondedTerm;

// stiffness (x - rest)^2 / 2
BondedTerm harmonic_term(double rest, double stiffness);
// height (1 + cos(periodicity x - phase))
BondedTerm periodic_term(int periodicity, double phase, double height);

typedef struct BondedTable {
    size_t interaction_count, term_count;
    const BondedAtoms *interactions;
    const BondedTerm *terms;
    DeviceBuffer box_rows; // if any term is periodic; see box_rows.h
} BondedTable;

typedef struct Bonded Bonded;

// After the runtime's other forces. It copies the table's arrays.
Status bonded_create(Runtime *runtime, const BondedTable *table, Bonded **bonded);
void bonded_destroy(Bonded *bonded);

// Waits for the device.
Status bonded_set_terms(Bonded *bonded, size_t first, size_t count, const BondedTerm *terms);

// Launches this mask of force groups, in an evaluation, into these sums by atom and partial energies. Without
// sums the forces go to OpenMM's.
Status bonded_add_terms(Bonded *bonded, unsigned force_groups, const DeviceBuffer *sums,
                        const DeviceBuffer *energies, Chain *chain);

// Selects the terms of this mask of force groups for the open evaluation. That comes after the other modules
// without a sort, and before the pair forces.
Status bonded_select(Bonded *bonded, unsigned force_groups);
