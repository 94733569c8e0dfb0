// The Ewald split whose kernel is the prolate spheroidal wave function of order zero.
#pragma once

#include "model/ewald/split_type.h"

#define PROLATE_MAX_BANDWIDTH 40.0 // beyond it, the series needs more than SPLIT_MAX_TERMS

Split prolate_split(double cutoff, double bandwidth);

// What split.h says of the functions with the same endings.
double prolate_potential(const Split *split, double r);
double prolate_force(const Split *split, double r);
double prolate_spectrum(const Split *split, double k);
double prolate_spectrum_slope(const Split *split, double k);
double prolate_rest_integral(const Split *split);
