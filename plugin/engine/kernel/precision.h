#pragma once

// As in OpenMM: mixed computes forces in floats, from positions and into energies of double precision.
typedef enum Precision { PRECISION_SINGLE, PRECISION_MIXED, PRECISION_DOUBLE } Precision;

// Whether the same history of positions gives the same bits.
typedef enum Repeatability {
    REPEATS_NOT,
    // Integer sums. Only a list that overflows while the host runs ahead may show in the last bits.
    REPEATS_WITHOUT_WAITING,
    // The host also waits for each evaluation, and repeats one whose list overflowed.
    REPEATS_ALWAYS,
} Repeatability;
