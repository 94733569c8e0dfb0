// Sizes that the host and the kernels both know. Compiled as C and as kernel source.
#pragma once

#define FUSED_MAX_SIZE 128 // points along an axis of a mesh
#define PROGRESS_WORDS 3   // see phases.cl
