#include "openmm/gpu/device_link.h"

#include "openmm/dispatch/compile_time.h"

extern "C" {
#include "device/background.h"
#include "device/compile_clock.h"
}

using OpenMM::ComputeContext;

namespace fastnb {
namespace {

// A thread's objects end before all static ones, among which are the compiler's.
struct AwaitCompilersAtExit {
    ~AwaitCompilersAtExit() { device_await_compilers(); }
};

} // namespace

DeviceLink::DeviceLink(const GpuPlatform &platform) : platform(platform) {
    thread_local const AwaitCompilersAtExit guard;
    addCompileClock(compile_clock_seconds);
    const DeviceSelector selector(platform.compute);
    decltype(device) adopted; // which a failure destroys while the device is current
    create(adopted, device_context_adopt, &platform.backend, platform.nativeContext, platform.nativeDevice);
    create(openmmStream, device_stream_adopt, adopted.get(), platform.nativeStream);
    device = std::move(adopted);
}

DeviceLink::~DeviceLink() {
    const DeviceSelector selector(platform.compute);
    openmmStream.reset();
    device.reset();
}

Precision DeviceLink::precision() const {
    if (platform.compute.getUseDoublePrecision())
        return PRECISION_DOUBLE;
    return platform.compute.getUseMixedPrecision() ? PRECISION_MIXED : PRECISION_SINGLE;
}

OpenMMBuffers DeviceLink::openmmBuffers() const {
    ComputeContext &compute = platform.compute;
    const DeviceScalar sum = precision() == PRECISION_SINGLE ? DEVICE_FLOAT : DEVICE_DOUBLE;
    OpenMMBuffers buffers = {};
    buffers.positions = borrow(compute.getPosq(), {platform.real(), 4});
    // OpenMM sends the other devices no corrections.
    if (precision() == PRECISION_MIXED && compute.getContextIndex() == 0)
        buffers.corrections = borrow(compute.getPosqCorrection(), {DEVICE_FLOAT, 4});
    buffers.forces = borrow(compute.getLongForceBuffer(), {DEVICE_INT64, 1});
    buffers.derivative_columns = int(compute.getEnergyParamDerivNames().size());
    if (buffers.derivative_columns > 0)
        buffers.derivatives = borrow(compute.getEnergyParamDerivBuffer(), {sum, 1});
    buffers.energy = borrow(compute.getEnergyBuffer(), {sum, 1});
    return buffers;
}

} // namespace fastnb
