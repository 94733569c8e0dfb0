// The plugin for OpenMM's CUDA platform.
#include "openmm/gpu/gpu_kernel.h"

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

std::unique_ptr<FastKernel> createFast(const KernelRequest &request) {
    auto &data = *static_cast<OpenMM::CudaPlatform::PlatformData *>(request.context.getPlatformData());
    std::vector<GpuPlatform> devices;
    for (CudaContext *const compute : data.contexts)
        devices.push_back({*compute, cuda_backend, reinterpret_cast<DeviceHandle>(compute->getContext()),
                           static_cast<DeviceHandle>(compute->getDevice()),
                           reinterpret_cast<DeviceHandle>(compute->getCurrentStream()), LARGEST_FFT_FACTOR,
                           data.deterministicForces, nativeArray, wrapStream});
    return createGpuKernel(request, std::move(devices));
}

} // namespace

const Adapter pluginAdapter = {
    "CUDA",
    true,
    GPU_HOOKS<OpenMM::CudaKernelFactory, OpenMM::CudaPlatform>,
    createStockKernel<OpenMM::CudaKernelFactory>,
    createFast,
    createStockKernel<OpenMM::CudaKernelFactory, OpenMM::CalcCustomNonbondedForceKernel>};

} // namespace fastnb
