// NVRTC's functions, from the copy that this binary depends on. For the plugin, that is OpenMM's.
//
// The loader would prefer a copy that the program has made global, as `import torch` does. That one can be
// too new for the driver or the card.
#pragma once

#include "base/status.h"

#include <nvrtc.h>

#define NVRTC_FUNCTIONS(X)                                                                                   \
    X(nvrtcCompileProgram)                                                                                   \
    X(nvrtcCreateProgram)                                                                                    \
    X(nvrtcDestroyProgram)                                                                                   \
    X(nvrtcGetCUBIN)                                                                                         \
    X(nvrtcGetCUBINSize)                                                                                     \
    X(nvrtcGetErrorString)                                                                                   \
    X(nvrtcGetNumSupportedArchs)                                                                             \
    X(nvrtcGetPTX)                                                                                           \
    X(nvrtcGetPTXSize)                                                                                       \
    X(nvrtcGetProgramLog)                                                                                    \
    X(nvrtcGetProgramLogSize)                                                                                \
    X(nvrtcGetSupportedArchs)                                                                                \
    X(nvrtcVersion)

typedef struct {
#define DECLARE(function) __typeof__(function) *(function);
    NVRTC_FUNCTIONS(DECLARE)
#undef DECLARE
} NvrtcFunctions;

// Valid once nvrtc_find_functions has succeeded.
extern NvrtcFunctions nvrtc;

Status nvrtc_find_functions(void);
