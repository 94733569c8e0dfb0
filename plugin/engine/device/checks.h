// Argument checks that the device layer's files share.
#pragma once

#include "device/device.h"

// Fails unless elements [offset, offset + count) lie in the buffer.
Status buffer_check_range(const DeviceBuffer *buffer, size_t offset, size_t count, const char *operation);

// Whether all of the range lies in one of the context's DevicePinned.
bool pinned_contains(const DeviceContext *context, const void *host, size_t bytes);
