// The plugin for OpenMM's OpenCL platform.
#include "openmm/custom/general_path.h"
#include "openmm/gpu/gpu_kernel.h"
#include "openmm/step/gpu_step_path.h"

extern "C" {
#include "opencl/opencl_backend.h"
}

// OpenMM's copy of opencl.hpp wraps these provisional extensions in a form that older headers lack.
#include <CL/opencl.h>
#undef cl_khr_command_buffer
#undef cl_khr_command_buffer_mutable_dispatch

#include <OpenCLContext.h>
#include <OpenCLKernelFactory.h>
#include <OpenCLQueue.h>

using OpenMM::OpenCLContext;

namespace fastnb {
namespace {

constexpr int LARGEST_FFT_FACTOR = 13;

template <class Wrapper> DeviceHandle native(const Wrapper &wrapper) {
    return reinterpret_cast<DeviceHandle>(wrapper.get());
}

DeviceHandle nativeArray(OpenMM::ComputeContext &compute, OpenMM::ArrayInterface &array) {
    return native(static_cast<OpenCLContext &>(compute).unwrap(array).getDeviceBuffer());
}

OpenMM::ComputeQueue wrapStream(DeviceHandle stream) {
    const bool retain = true;
    const cl::CommandQueue queue(reinterpret_cast<cl_command_queue>(stream), retain);
    return std::make_shared<OpenMM::OpenCLQueue>(queue);
}

} // namespace

bool isCurrent(OpenMM::ComputeContext & /*compute*/) {
    return true; // OpenCL has no such thing
}

std::vector<GpuPlatform> gpuPlatformsOf(OpenMM::ContextImpl &context) {
    auto &data = *static_cast<OpenMM::OpenCLPlatform::PlatformData *>(context.getPlatformData());
    std::vector<GpuPlatform> devices;
    devices.reserve(data.contexts.size());
    for (OpenCLContext *const compute : data.contexts)
        devices.push_back({*compute, opencl_backend, native(compute->getContext()),
                           native(compute->getDevice()), native(compute->getQueue()), LARGEST_FFT_FACTOR,
                           REPEATS_WITHOUT_WAITING, nativeArray, wrapStream});
    return devices;
}

const Adapter pluginAdapter = {
    "OpenCL",
    true,
    GPU_HOOKS<OpenMM::OpenCLKernelFactory, OpenMM::OpenCLPlatform>,
    createStockKernel<OpenMM::OpenCLKernelFactory>,
    createGpuKernel,
    createStockKernel<OpenMM::OpenCLKernelFactory, OpenMM::CalcCustomNonbondedForceKernel>,
    &gpuGeneralPath,
    createNamedStockKernel<OpenMM::OpenCLKernelFactory>,
    &gpuStepHooks};

} // namespace fastnb
