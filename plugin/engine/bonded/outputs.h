// Where a kernel of terms puts its results; see layout.h.
#pragma once

#include "bonded/layout.h"
#include "runtime/runtime.h"

// If `sums` is empty, the forces go to OpenMM's.
static inline int outputs_of(const Evaluation *evaluation, const DeviceBuffer *sums) {
    const int of_forces = sums->size > 0 ? ADDS_TO_SUMS : ADDS_TO_OPENMM;
    return (evaluation->forces ? of_forces : 0) | (evaluation->energy ? ADDS_ENERGY : 0);
}
