// One term r^-p of the Lennard-Jones energy under a modifier.
#pragma once

#include "model/definition/additions.h"

// `force` is -dE/dr over r.
typedef struct Interaction {
    double energy, force;
} Interaction;

// Up to `start` the energy is r^-p - shift. From there to the cutoff it is
//   CHARMM:  scale (r^(-p/2) - root_at_cutoff)^2
//   GROMACS: r^-p - shift - cubic (r - start)^3 - quartic (r - start)^4
typedef struct ModifiedPower {
    Modifier modifier;
    int power;
    double start, cutoff; // equal if nothing is switched
    double shift, scale, root_at_cutoff, cubic, quartic;
} ModifiedPower;

// For an even power of at least 4.
ModifiedPower modified_power(Modifier modifier, int power, double switch_distance, double cutoff);

// For r up to the cutoff.
Interaction modified_power_at(const ModifiedPower *term, double r);

// The same as r^-p times a factor, plus an addition. Both are finite at r = 0.
Interaction modified_power_factor(const ModifiedPower *term, double r);
Interaction modified_power_addition(const ModifiedPower *term, double r);

// The integral over all r of r^2 times what the modifier and the cutoff take from r^-p.
double modified_power_left_out(const ModifiedPower *term);
