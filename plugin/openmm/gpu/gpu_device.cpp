#include "openmm/gpu/gpu_device.h"

using OpenMM::ContextSelector;

namespace fastnb {

GpuDevice::GpuDevice(const GpuPlatform &gpu, bool isPeriodic)
    : platform(gpu), link(DeviceLink::of(gpu)), fft(platform) {
    const ContextSelector selector(compute());
    const RuntimeSetup host = {link->context(),
                               link->stream(),
                               link->precision(),
                               platform.repeatability,
                               compute().getNumAtoms(),
                               isPeriodic,
                               fft.provider(link->context()),
                               compute().getContextIndex(),
                               compute().getNumContexts() - 1,
                               link->sharers};
    create(ownRuntime, runtime_create, &host);
}

GpuDevice::~GpuDevice() {
    const ContextSelector selector(compute());
    ownRuntime.reset();
}

const OpenMMBuffers *GpuDevice::openmmBuffers() {
    if (buffers.energy.size == 0)
        buffers = link->openmmBuffers();
    return &buffers;
}

EngineReport GpuDevice::report() const {
    EngineReport result = {};
    call(runtime_report, runtime(), &result);
    return result;
}

Owned<float, std::free> GpuDevice::downloadPositions() {
    const ContextSelector selector(compute());
    Owned<float, std::free> positions;
    create(positions, runtime_download_positions, runtime(), openmmBuffers());
    return positions;
}

} // namespace fastnb
