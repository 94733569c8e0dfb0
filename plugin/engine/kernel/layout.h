// Sizes that the host and the kernels both know. Compiled as C and as kernel source.
#pragma once

#define PROGRESS_WORDS 3 // see phases.cl
