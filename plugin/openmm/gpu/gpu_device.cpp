#include "openmm/gpu/gpu_device.h"

using OpenMM::ComputeContext;
using OpenMM::ContextSelector;

namespace fastnb {
namespace {

Precision precisionOf(const ComputeContext &compute) {
    if (compute.getUseDoublePrecision())
        return PRECISION_DOUBLE;
    return compute.getUseMixedPrecision() ? PRECISION_MIXED : PRECISION_SINGLE;
}

} // namespace

GpuDevice::GpuDevice(const GpuPlatform &gpu, bool isPeriodic) : platform(gpu), fft(platform) {
    const ContextSelector selector(compute());
    try {
        create(device, device_context_adopt, &platform.backend, platform.nativeContext,
               platform.nativeDevice);
        create(stream, device_stream_adopt, device.get(), platform.nativeStream);
        const RuntimeHost host = {device.get(),
                                  stream.get(),
                                  precisionOf(compute()),
                                  platform.repeatability,
                                  compute().getNumAtoms(),
                                  isPeriodic,
                                  fft.provider(device.get()),
                                  compute().getContextIndex(),
                                  compute().getNumContexts() - 1};
        create(ownRuntime, runtime_create, &host);
    } catch (...) {
        release();
        throw;
    }
}

GpuDevice::~GpuDevice() {
    const ContextSelector selector(compute());
    release();
}

// While the device is current.
void GpuDevice::release() {
    ownRuntime.reset();
    stream.reset();
    device.reset();
}

const HostBuffers *GpuDevice::hostBuffers() {
    if (buffers.energy.size > 0)
        return &buffers;
    ComputeContext &host = compute();
    const Precision precision = precisionOf(host);
    const DeviceScalar sum = precision == PRECISION_SINGLE ? DEVICE_FLOAT : DEVICE_DOUBLE;
    buffers.positions = platform.borrow(device.get(), host.getPosq(), {platform.real(), 4});
    // OpenMM sends the other devices no corrections.
    if (precision == PRECISION_MIXED && host.getContextIndex() == 0)
        buffers.corrections = platform.borrow(device.get(), host.getPosqCorrection(), {DEVICE_FLOAT, 4});
    buffers.forces = platform.borrow(device.get(), host.getLongForceBuffer(), {DEVICE_INT64, 1});
    buffers.derivative_columns = int(host.getEnergyParamDerivNames().size());
    if (buffers.derivative_columns > 0)
        buffers.derivatives = platform.borrow(device.get(), host.getEnergyParamDerivBuffer(), {sum, 1});
    buffers.energy = platform.borrow(device.get(), host.getEnergyBuffer(), {sum, 1});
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
    create(positions, runtime_download_positions, runtime(), hostBuffers());
    return positions;
}

} // namespace fastnb
