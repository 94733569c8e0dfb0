// Compiles programs side by side, each in a thread, while the host goes on with its set-up.
#pragma once

#include "device/device.h"

// As device_program_create, but where the backend allows it, it does not wait for the compiler. A fault in
// the text, or a wrong name of a kernel, is then reported by each launch of the program and each capture of a
// graph.
Status device_program_begin(DeviceContext *context, const char *defines, const char *const *sources,
                            size_t source_count, DeviceProgram **program);

// Call it before the process exits with a program left, since that destroys what a compiler's thread uses.
void device_await_compilers(void);
