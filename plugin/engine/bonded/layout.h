// What the host and the bonded kernel both know. Compiled as C and as kernel source.
#pragma once

#define BONDED_BLOCK 128

typedef enum BondedKind { HARMONIC_BOND, HARMONIC_ANGLE, PERIODIC_TORSION } BondedKind;

// One word has an interaction's force group, above that its kind, and above that its number of terms.
#define FORCE_GROUP_BITS 5
#define KIND_BITS 3

enum { ADDS_TO_OPENMM = 1, ADDS_TO_SUMS = 2, ADDS_ENERGY = 4 };
