#include "openmm/gpu/gpu_device.h"

namespace fastnb {

GpuDevice::GpuDevice(const DeviceLink &link, const RuntimeSetup &kind)
    : link(link), platform(link.platform), fft(platform) {
    const DeviceSelector selector(compute());
    RuntimeSetup setup = kind;
    setup.context = link.context();
    setup.stream = link.stream();
    setup.precision = link.precision();
    setup.repeatability = platform.repeatability;
    setup.atom_count = compute().getNumAtoms();
    setup.fft = fft.provider(link.context());
    setup.domain = compute().getContextIndex();
    setup.other_domains = compute().getNumContexts() - 1;
    create(ownRuntime, runtime_create, &setup);
}

GpuDevice::~GpuDevice() {
    const DeviceSelector selector(compute());
    ownRuntime.reset();
}

const OpenMMBuffers *GpuDevice::openmmBuffers() {
    if (buffers.energy.size == 0)
        buffers = link.openmmBuffers();
    return &buffers;
}

EngineReport GpuDevice::report() const {
    EngineReport result = {};
    call(runtime_report, runtime(), &result);
    return result;
}

Owned<float, std::free> GpuDevice::downloadPositions() {
    const DeviceSelector selector(compute());
    Owned<float, std::free> positions;
    create(positions, runtime_download_positions, runtime(), openmmBuffers());
    return positions;
}

} // namespace fastnb
