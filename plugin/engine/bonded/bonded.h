// The harmonic bonds, harmonic angles and periodic torsions of one Context, in one kernel.
#pragma once

#include "kernel/config.h"

// A bond, an angle or a dihedral, with the terms from `first_term` on. Only a dihedral has several.
typedef struct BondedAtoms {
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

// As in runtime.h.
typedef struct BondedBuffers {
    DeviceBuffer positions, forces, energy;
} BondedBuffers;

typedef struct BondedTable {
    size_t interaction_count, term_count;
    const BondedAtoms *interactions;
    const BondedTerm *terms;
} BondedTable;

typedef struct Bonded {
    KernelConfig config;
    BondedBuffers openmm;
    DeviceBuffer atoms, spans, terms;
    DeviceBuffer sums; // by atom, up to the last that has a term; only where floats are summed
    DeviceProgram *program;
    DeviceKernel *kernel;
} Bonded;

Status bonded_create(const KernelConfig *config, const BondedBuffers *openmm, const BondedTable *table,
                     Bonded **bonded);
void bonded_destroy(Bonded *bonded);

// Waits for the device.
Status bonded_set_terms(Bonded *bonded, size_t first, size_t count, const BondedTerm *terms);

// Adds the terms of this mask of force groups to OpenMM's buffers, on its stream.
Status bonded_evaluate(Bonded *bonded, unsigned force_groups, bool forces, bool energy);
// Adds their energy alone to the host's.
Status bonded_add_energy(Bonded *bonded, Chain *chain, unsigned force_groups);
// Adds their forces to `sums`, or without those to the host's.
Status bonded_add_for_step(Bonded *bonded, Chain *chain, unsigned force_groups);
