// The little that the shared GPU kernel needs to know about one CUDA or OpenCL device.
#pragma once

#include "openmm/bridge/core.h"

#include <openmm/common/ComputeContext.h>

namespace fastnb {

struct GpuPlatform {
    OpenMM::ComputeContext &compute;
    const DeviceBackend &backend;
    DeviceHandle nativeContext, nativeDevice, nativeStream;
    int largestFftFactor;
    bool deterministic;
    DeviceHandle (*nativeArray)(OpenMM::ComputeContext &compute, OpenMM::ArrayInterface &array);
    OpenMM::ComputeQueue (*wrapStream)(DeviceHandle stream);

    DeviceBuffer borrow(DeviceContext *context, OpenMM::ArrayInterface &array, DeviceType type) const {
        const size_t size = array.getSize() * array.getElementSize() / device_type_bytes(type);
        return device_buffer_borrow(context, type, size, nativeArray(compute, array));
    }

    DeviceScalar real() const { return compute.getUseDoublePrecision() ? DEVICE_DOUBLE : DEVICE_FLOAT; }
};

} // namespace fastnb
