// A run of the compiler in a thread of its own. All who want the same text from the same toolchain share it.
#pragma once

#include "device/backend.h"

Status build_join(const DeviceContext *context, const char *text, Build **build);
const char *build_text(const Build *build);
// Waits for the compiler, and puts its result in the cache. The binary belongs to the build.
Status build_await(Build *build, DeviceBinary *binary);
// Waits too, so that a program that was never launched is still compiled only once on a machine.
void build_leave(Build *build);
