// A rig whose model is computed over all pairs, and a solvent to go with it.
#pragma once

#include "rig.h"

typedef struct TestSolvent {
    Solvent solvent; // points to the arrays below
    SolventAtom *atoms;
    Neck necks[4];
} TestSolvent;

// With necks and salt, and the system's charges. Its atoms are for free().
void test_solvent_fill(TestSolvent *solvent, const TestSystem *system, uint64_t seed);

// In the place of rig_open. `solvent` may be NULL. Evaluations then have both terms.
Status rig_open_all_pairs(Rig *rig, DeviceContext *context, const ModelSpec *spec, const Solvent *solvent,
                          Precision precision);
