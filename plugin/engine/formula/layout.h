// What the host and the kernels both know about a generated force. Compiled as C and as kernel source.
#pragma once

// A particle's parameters, and its values, are followed by the sum of its flags and lie in rows of four
// reals.
#define FLAG_ACTS 1
#define FLAG_MEMBER 2
#define ROWS_FOR(count) ((count) / 4 + 1)
