// The pairs that a force leaves out. Molecules that OpenMM swaps have the same ones.
#pragma once

#include "atoms/atoms.h"
#include "kernel/owned.h"

// The partners of atom i ascend from partners[starts[i]] to before partners[starts[i + 1]].
typedef struct Exclusions {
    DeviceBuffer starts, partners;
} Exclusions;

Status exclusions_initialize(Exclusions *exclusions, Owner *owner, const Atoms *atoms, const int *starts,
                             const int *partners);
