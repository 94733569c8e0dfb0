// The smooth part of the Coulomb split, summed wave by wave in a rectangular box.
#pragma once

#include "reference/fft.h"
#include "reference/sum.h"

typedef struct EwaldSum {
    int limits[3];
    Complex *phases[3]; // of the atom in hand, from frequency 1 - limit up
    Complex *waves;     // those with m_x >= 0; the others are their conjugates
} EwaldSum;

Status ewald_sum_create(Owner *owner, const int limits[3], EwaldSum *ewald);
void ewald_sum_add(EwaldSum *ewald, Sum *sum);
