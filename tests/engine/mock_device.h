// A device that does nothing but hand each program's text to a compiler. One can be open at a time.
#pragma once

#include "device/backend.h"
#include "rig.h"

typedef Status MockCompiler(DeviceProgram *program, const char *text, DeviceBinary *binary);

// With a capability of zero, one of AMD's.
DeviceInfo mock_gpu(int nvidia_capability);
DeviceContext *mock_context(DeviceInfo info, const char *dialect, MockCompiler *compile);

// Opens `rig` and begins an evaluation, which compiles all that it needs.
void mock_evaluate(Rig *rig, DeviceContext *context, const TestSystem *system, Precision precision);
