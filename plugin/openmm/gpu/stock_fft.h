// OpenMM's FFT as the engine's provider.
#pragma once

#include "openmm/gpu/gpu_platform.h"

namespace fastnb {

class StockFft {
public:
    explicit StockFft(const GpuPlatform &platform) : platform(platform) {}

    // Valid while this object and the context live.
    FftProvider provider(DeviceContext *deviceContext);
    // Of the plans' arrays, which the device layer does not count as its own.
    size_t deviceBytes() const { return bytes; }

private:
    struct Plan;

    static Status create(void *provider, const int size[3], FftPlan *result);
    static Status execute(void *handle, bool forward, DeviceStream *stream);
    static void destroy(void *handle);

    const GpuPlatform &platform;
    DeviceContext *context = nullptr;
    size_t bytes = 0;
};

} // namespace fastnb
