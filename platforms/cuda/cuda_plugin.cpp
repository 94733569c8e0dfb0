// The plugin for OpenMM's CUDA platform.
#include "openmm/custom/general_path.h"
#include "openmm/gpu/gpu_kernel.h"
#include "openmm/step/step_path.h"

extern "C" {
#include "cuda/cuda_backend.h"
}

#include <CudaContext.h>
#include <CudaKernelFactory.h>
#include <CudaQueue.h>

using OpenMM::CudaContext;

namespace fastnb {
namespace {

constexpr int LARGEST_FFT_FACTOR = 7;

DeviceHandle nativeArray(OpenMM::ComputeContext &compute, OpenMM::ArrayInterface &array) {
    return static_cast<CudaContext &>(compute).unwrap(array).getDevicePointer();
}

OpenMM::ComputeQueue wrapStream(DeviceHandle stream) {
    return std::make_shared<OpenMM::CudaQueue>(reinterpret_cast<CUstream>(stream));
}

} // namespace

std::vector<GpuPlatform> gpuPlatformsOf(OpenMM::ContextImpl &context) {
    auto &data = *static_cast<OpenMM::CudaPlatform::PlatformData *>(context.getPlatformData());
    std::vector<GpuPlatform> devices;
    for (CudaContext *const compute : data.contexts)
        devices.push_back({*compute, cuda_backend, reinterpret_cast<DeviceHandle>(compute->getContext()),
                           static_cast<DeviceHandle>(compute->getDevice()),
                           reinterpret_cast<DeviceHandle>(compute->getCurrentStream()), LARGEST_FFT_FACTOR,
                           data.deterministicForces ? REPEATS_ALWAYS : REPEATS_NOT, nativeArray, wrapStream});
    return devices;
}

const Adapter pluginAdapter = {
    "CUDA",
    true,
    GPU_HOOKS<OpenMM::CudaKernelFactory, OpenMM::CudaPlatform>,
    createStockKernel<OpenMM::CudaKernelFactory>,
    createGpuKernel,
    createStockKernel<OpenMM::CudaKernelFactory, OpenMM::CalcCustomNonbondedForceKernel>,
    &gpuGeneralPath,
    createNamedStockKernel<OpenMM::CudaKernelFactory>,
    createGpuStepPath};

} // namespace fastnb
