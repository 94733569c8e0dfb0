// An evaluation apart from OpenMM's: it runs in series, and gives its sums and forces to the caller.
#pragma once

#include "runtime/module.h"

// In place of runtime_launch. `chain` takes any further work, on the urgent track's stream.
Status apart_launch(Runtime *runtime, Chain *chain);

// Adds partial sums, which take turns among `count` results, to those results, and clears them. The count
// divides 2048.
Status apart_collect(Runtime *runtime, Chain *chain, const DeviceBuffer *partial, double *results, int count);

// In place of runtime_finish. Sets three doubles an atom, in OpenMM's order. Fails for a coordinate that
// is not finite.
Status apart_finish(Runtime *runtime, Chain *chain, double *forces);
