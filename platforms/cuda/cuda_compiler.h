// Kernel compilation with NVRTC. It needs neither a device nor a driver.
#pragma once

#include "device/backend.h"

extern const char cuda_dialect[];

// Compiles what device_program_create would, for `capability` (10 * major + minor): to a cubin, or to PTX for
// a device newer than NVRTC.
Status cuda_compile(const char *defines, const char *const *sources, size_t source_count, int capability,
                    DeviceBinary *binary);

// The same for a text that already holds the defines and the dialect.
Status cuda_compile_text(const char *text, int capability, DeviceBinary *binary);

// What the assembler says of each kernel in such a text: its registers, its spills, and any bound that it
// ignored. `report` is for free().
Status cuda_report_resources(const char *text, int capability, char **report);

// They came with NVRTC 12.1.
bool cuda_compiler_has_vector_atomics(void);

// Writes NVRTC's version and our options.
Status cuda_compiler_describe(char *description, size_t size);
