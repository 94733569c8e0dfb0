// A device that does nothing but count launches, and hand each program's text to a compiler. One can be open
// at a time.
#pragma once

#include "device/backend.h"
#include "rig.h"

typedef Status MockCompiler(DeviceProgram *program, const char *text, DeviceBinary *binary);

typedef struct MockLog {
    const DeviceKernel *latest, *watched;
    int runs, graphs;     // of the watched kernel, in graphs too; and of graphs
    int waits_for_others; // of a stream, for an event of another context
    int captures_to_spoil;
} MockLog;

extern MockLog mock_log;

// With a capability of zero, one of AMD's.
DeviceInfo mock_gpu(int nvidia_capability);
DeviceContext *mock_context(DeviceInfo info, const char *dialect, MockCompiler *compile);

// Opens `rig` and begins an evaluation, which compiles all that it needs.
void mock_evaluate(Rig *rig, DeviceContext *context, const TestSystem *system, Precision precision);
