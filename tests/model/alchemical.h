// Makes a random system alchemical in every way that its settings allow.
#pragma once

#include "model/systems.h"

enum { GLOBAL_SCALE, GLOBAL_MIX, GLOBAL_CHARGE, GLOBAL_OTHER, TEST_GLOBALS, TEST_COUPLING_GROUP = 5 };
enum { TEST_COUPLINGS = 4, TEST_MOST_CHANGES = 40 };

typedef struct TestAlchemy {
    int *subsets, derivatives[TEST_GLOBALS];
    double defaults[TEST_GLOBALS];
    Coupling couplings[TEST_COUPLINGS];
    EndState particle_ends[TEST_MOST_CHANGES], exception_ends[TEST_MOST_CHANGES];
    Offset particle_offsets[TEST_MOST_CHANGES], exception_offsets[TEST_MOST_CHANGES];
} TestAlchemy;

// The first 24 particles are in subsets 1 and 2, and the energy has a derivative by each global. The system's
// spec then points into `alchemy`.
void test_alchemy_add(TestAlchemy *alchemy, TestSystem *system, uint64_t seed);
void test_alchemy_free(TestAlchemy *alchemy);

// Values from 0 to 1, often at those ends.
void test_alchemy_draw_state(double *globals, uint64_t *state);
