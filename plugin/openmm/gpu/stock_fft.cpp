#include "openmm/gpu/stock_fft.h"

#include <openmm/common/ComputeArray.h>

namespace fastnb {

struct StockFft::Plan {
    explicit Plan(StockFft &owner) : owner(owner) {}

    size_t bytes() const { return 2 * spectrum.getSize() * spectrum.getElementSize(); }

    StockFft &owner;
    OpenMM::ComputeArray real, spectrum;
    OpenMM::FFT3D transform;
};

FftProvider StockFft::provider(DeviceContext *deviceContext) {
    context = deviceContext;
    return {this, create, execute, destroy};
}

Status StockFft::create(void *provider, const int size[3], FftPlan *result) try {
    StockFft &self = *static_cast<StockFft *>(provider);
    const GpuPlatform &platform = self.platform;
    const DeviceType real = {platform.real(), 1};
    const DeviceType complex = {platform.real(), 2};
    // The libraries may use the real array as scratch space, so it is as large as the spectrum.
    const size_t count = size_t(size[0]) * size[1] * (size[2] / 2 + 1);
    const int elementBytes = int(device_type_bytes(complex));

    auto plan = std::make_unique<Plan>(self);
    plan->real.initialize(platform.compute, count, elementBytes, "fastnbMesh");
    plan->spectrum.initialize(platform.compute, count, elementBytes, "fastnbSpectrum");
    plan->transform = platform.compute.createFFT(size[0], size[1], size[2], true);

    result->real = platform.borrow(self.context, plan->real, real);
    result->real.size = size_t(size[0]) * size[1] * size[2];
    result->spectrum = platform.borrow(self.context, plan->spectrum, complex);
    self.bytes += plan->bytes();
    result->handle = plan.release();
    return STATUS_OK;
} catch (const std::exception &error) {
    return status_fail(STATUS_DEVICE, "OpenMM could not set up the FFT of a %d x %d x %d mesh: %s", size[0],
                       size[1], size[2], error.what());
}

Status StockFft::execute(void *handle, bool forward, DeviceStream *stream) {
    Plan &plan = *static_cast<Plan *>(handle);
    OpenMM::ComputeContext &compute = plan.owner.platform.compute;
    const OpenMM::ComputeQueue previous = compute.getCurrentQueue();
    Status status = STATUS_OK;
    try {
        // Forces that are computed on the host upload their results from that thread, through the current
        // queue.
        if (!compute.getWorkThread().isCurrentThread())
            compute.getWorkThread().flush();
        compute.setCurrentQueue(plan.owner.platform.wrapStream(device_stream_native(stream)));
        plan.transform->execFFT(forward ? plan.real : plan.spectrum, forward ? plan.spectrum : plan.real,
                                forward);
    } catch (const std::exception &error) {
        status = status_fail(STATUS_DEVICE, "OpenMM's FFT failed: %s", error.what());
    }
    compute.setCurrentQueue(previous);
    return status;
}

void StockFft::destroy(void *handle) {
    const std::unique_ptr<Plan> plan(static_cast<Plan *>(handle));
    if (plan)
        plan->owner.bytes -= plan->bytes();
}

} // namespace fastnb
