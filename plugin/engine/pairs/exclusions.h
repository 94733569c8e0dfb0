// The pairs that a force leaves out. Molecules that the host swaps have the same ones.
#pragma once

#include "atoms/atoms.h"

// The partners of atom i ascend from partners[starts[i]] to before partners[starts[i + 1]].
typedef struct Exclusions {
    DeviceBuffer starts, partners;
} Exclusions;

// `exclusions` starts zeroed, and is released whether or not this succeeds.
Status exclusions_initialize(Exclusions *exclusions, const Atoms *atoms, const int *starts,
                             const int *partners);
void exclusions_release(Exclusions *exclusions);
