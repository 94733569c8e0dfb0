// The numbers that define an Ewald split; split.h has its functions.
#pragma once

typedef enum SplitKind {
    SPLIT_GAUSSIAN,   // of 1/r, as in stock OpenMM
    SPLIT_PROLATE,    // of 1/r; L is 1/r from the cutoff on
    SPLIT_DISPERSION, // of 1/r^6, as in stock's LJPME
} SplitKind;

enum { SPLIT_MAX_TERMS = 48 };

typedef struct Split {
    SplitKind kind;
    double cutoff;
    double alpha;     // Gaussian and dispersion
    double bandwidth; // prolate
    // Prolate: r L(r) is the integral from 0 to r / cutoff of the sum of legendre[n] P_2n for n < terms.
    double legendre[SPLIT_MAX_TERMS];
    double mean[SPLIT_MAX_TERMS], mean_slope[SPLIT_MAX_TERMS]; // cutoff L(r) and its slope in (r / cutoff)^2
    int terms;
    double edge; // what was taken off the prolate function to make that sum vanish at the cutoff
} Split;
