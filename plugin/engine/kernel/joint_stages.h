// Lays the stages of several Contexts over one another, so that each launch does the work of all.
#pragma once

#include "device/joint.h"
#include "kernel/stages.h"

// Lists of one shape have the same kernels in the same order. It is zero for a list that has a call.
Status stage_list_shape(const StageList *list, uint64_t *shape);

// Fills the chain's empty list, from up to MOST_JOINT_LAUNCHES of one shape. Waits for the device.
Status chain_join_lists(Chain *chain, const StageList *const *lists, int count);
