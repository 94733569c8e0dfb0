// The parts of a force's definition that stock's force lacks.
#pragma once

#include <stdbool.h>

enum { MODEL_MAX_TYPES = 2048 };

typedef enum Mixing { MIXING_LORENTZ_BERTHELOT, MIXING_GEOMETRIC, MIXING_TABLE } Mixing;

// Of the energy c12 / r^12 - c6 / r^6 - c4 / r^4.
typedef struct PairCoefficients {
    double c12, c6, c4;
} PairCoefficients;

// What happens to each term r^-p of the Lennard-Jones energy, with s the switch distance and c the LJ cutoff.
// Exceptions are never modified.
typedef enum Modifier {
    MODIFIER_NONE,
    MODIFIER_POTENTIAL_SHIFT,  // r^-p - c^-p
    MODIFIER_POTENTIAL_SWITCH, // OpenMM's quintic
    // With h = p / 2: r^-p - (s c)^-h up to s, then (r^-h - c^-h)^2 / (1 - (s / c)^h).
    MODIFIER_CHARMM_FORCE_SWITCH,
    // A (r - s)^2 + B (r - s)^3 is added to the force from s on, so that it and its slope end at zero. The
    // energy is shifted to end at zero.
    MODIFIER_GROMACS_FORCE_SWITCH,
} Modifier;

static inline bool modifier_is_switch(Modifier modifier) {
    return modifier >= MODIFIER_POTENTIAL_SWITCH;
}

// All zero is stock's behaviour.
typedef struct PairAdditions {
    Mixing mixing;
    int type_count;                // for MIXING_TABLE, which ignores the particles' sigma and epsilon
    const int *types;              // one a particle
    const PairCoefficients *table; // symmetric, type_count squared
    Modifier modifier;             // NONE leaves it to use_switch
    double lj_cutoff;              // up to the cutoff; zero for the same
    double relative_dielectric;    // divides all of Coulomb's energy, exceptions too; zero for one
    // The reaction field also acts on each exception inside the cutoff, as q q (k r^2 - c) with the
    // particles' charges, and on each particle itself, as -q^2 c / 2.
    bool full_reaction_field;
} PairAdditions;

// Whether any entry of the table has an r^-4 term.
bool additions_have_c4(const PairAdditions *additions);
