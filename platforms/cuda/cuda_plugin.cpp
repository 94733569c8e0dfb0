// The plugin for OpenMM's CUDA platform.
#include "openmm/compat/default_queue.h"
#include "openmm/compat/kept_alive.h"
#include "openmm/compat/linked_cuda_options.h"
#include "openmm/custom/general_path.h"
#include "openmm/gpu/gpu_kernel.h"
#include "openmm/step/gpu_step_path.h"

extern "C" {
#include "cuda/cuda_backend.h"
}

#include <CudaContext.h>
#include <CudaKernelFactory.h>
#include <CudaQueue.h>
#include <openmm/common/ContextSelector.h>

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

// The stream is a blocking one, and so in order with the null stream. OpenMM's copies still use that.
class OwnStream {
public:
    explicit OwnStream(OpenMM::ComputeContext &compute) : compute(compute) {
        const OpenMM::ContextSelector selector(compute);
        const CUresult result = cuStreamCreateWithPriority(&stream, CU_STREAM_DEFAULT, 0);
        if (result != CUDA_SUCCESS)
            throw Error(FASTNB_DEVICE, "a replica got no stream: " + CudaContext::getErrorString(result));
        nullStream = exchangeDefaultQueue(compute, std::make_shared<OpenMM::CudaQueue>(stream));
    }
    OwnStream(const OwnStream &) = delete;
    OwnStream &operator=(const OwnStream &) = delete;

    // OpenMM has made the device current.
    ~OwnStream() {
        cuStreamSynchronize(stream);
        exchangeDefaultQueue(compute, nullStream);
        cuStreamDestroy(stream);
    }

private:
    OpenMM::ComputeContext &compute;
    CUstream stream = nullptr;
    OpenMM::ComputeQueue nullStream;
};

void becomeReplica(OpenMM::ComputeContext &compute) {
    compileAsLoneContext(static_cast<CudaContext &>(compute));
    keepAlive(compute, std::make_shared<OwnStream>(compute));
}

} // namespace

bool isCurrent(OpenMM::ComputeContext &compute) {
    CUcontext current = nullptr;
    return cuCtxGetCurrent(&current) == CUDA_SUCCESS &&
           current == static_cast<CudaContext &>(compute).getContext();
}

std::vector<GpuPlatform> gpuPlatformsOf(OpenMM::ContextImpl &context) {
    auto &data = *static_cast<OpenMM::CudaPlatform::PlatformData *>(context.getPlatformData());
    std::vector<GpuPlatform> devices;
    devices.reserve(data.contexts.size());
    for (CudaContext *const compute : data.contexts)
        devices.push_back({*compute, cuda_backend, reinterpret_cast<DeviceHandle>(compute->getContext()),
                           static_cast<DeviceHandle>(compute->getDevice()),
                           reinterpret_cast<DeviceHandle>(compute->getCurrentStream()), LARGEST_FFT_FACTOR,
                           data.deterministicForces ? REPEATS_ALWAYS : REPEATS_NOT, nativeArray, wrapStream,
                           becomeReplica});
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
    &gpuStepHooks};

} // namespace fastnb
