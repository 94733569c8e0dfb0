// Small Systems need more time to start their kernels than to run them. In a convoy, the queued steps of
// Contexts that have the same kernels run as one plan, on the stream of the first of them.
//
// One thread calls all of this for its queues, and steps their Contexts in between.
#pragma once

#include "step/queue.h"

// The queue then keeps its steps until convoy_launch. That pays if others have the same `shape`.
void convoy_enter(StepQueue *queue);
// Call it for all queues before any of them is destroyed. It starts the steps that are left.
Status convoy_leave(StepQueue *queue);

// Starts what the queues have gathered, best after LARGEST_BATCH steps of each. It reorders the array.
Status convoy_launch(StepQueue **queues, int count);
