// The harmonic bonds, harmonic angles and periodic torsions of one Context, as a module with one kernel.
#pragma once

#include "bonded/layout.h"
#include "runtime/runtime.h"

// A bond, an angle or a dihedral, with the terms from `first_term` on. Only a dihedral has several.
typedef struct BondedAtoms {
    BondedKind kind;
    int atoms[4]; // -1 for none
    int first_term, term_count, force_group;
} BondedAtoms;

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
} BondedTable;

typedef struct Bonded Bonded;

Status bonded_create(Runtime *runtime, const BondedTable *table, Bonded **bonded);
void bonded_destroy(Bonded *bonded);

// Waits for the device.
Status bonded_set_terms(Bonded *bonded, size_t first, size_t count, const BondedTerm *terms);

// Selects the terms of this mask of force groups for the open evaluation.
void bonded_select(Bonded *bonded, unsigned force_groups);
