// The little that the shared GPU kernels need to know about one CUDA or OpenCL device.
#pragma once

#include "openmm/bridge/core.h"

extern "C" {
#include "formula/custom_pairs.h"
#include "runtime/domains.h"
}

#include <openmm/common/ComputeContext.h>
#include <openmm/internal/ContextImpl.h>

namespace fastnb {

struct GpuPlatform {
    OpenMM::ComputeContext &compute;
    const DeviceBackend &backend;
    DeviceHandle nativeContext, nativeDevice, nativeStream;
    int largestFftFactor;
    Repeatability repeatability;
    DeviceHandle (*nativeArray)(OpenMM::ComputeContext &compute, OpenMM::ArrayInterface &array);
    OpenMM::ComputeQueue (*wrapStream)(DeviceHandle stream);
    // Before anything runs: lets its work overlap that of the Contexts linked to it. May be null.
    void (*becomeReplica)(OpenMM::ComputeContext &compute) = nullptr;

    DeviceBuffer borrow(DeviceContext *context, OpenMM::ArrayInterface &array, DeviceType type) const {
        const size_t size = array.getSize() * array.getElementSize() / device_type_bytes(type);
        return device_buffer_borrow(context, type, size, nativeArray(compute, array));
    }

    DeviceScalar real() const { return compute.getUseDoublePrecision() ? DEVICE_DOUBLE : DEVICE_FLOAT; }
};

// One for each of the Context's devices. Each plugin library defines it.
std::vector<GpuPlatform> gpuPlatformsOf(OpenMM::ContextImpl &context);

} // namespace fastnb
