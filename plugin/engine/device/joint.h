// A kernel's joint form does the work of several launches of it in one, where DeviceInfo.has_joint_launches.
// Each of those sees its own arguments, its own count of blocks, and block numbers that start from zero.
// It takes 8 more bytes of local memory, for which every kernel must leave room.
#pragma once

#include "device/device.h"

enum { MOST_JOINT_LAUNCHES = 64 };

// The joint form's second argument. Its first is a buffer of DEVICE_INT64, which has a row for each launch.
typedef struct JointLayout {
    int first_word, row_words;
    int starts[MOST_JOINT_LAUNCHES + 1]; // each launch's first block; after the last launch, the total
} JointLayout;

// The same for kernels of the same code on one of the driver's contexts. Waits for the compiler.
Status device_kernel_identity(DeviceKernel *kernel, DeviceHandle *identity);

// It belongs to the kernel, and compiles in the background. The block size is the same in each call.
Status device_kernel_joint(DeviceKernel *kernel, int block_size, DeviceKernel **joint);

// Returns the number of words in a row of these arguments. Writes them too, unless `row` is NULL.
size_t device_joint_row(const DeviceArgument *arguments, size_t count, int64_t *row);
