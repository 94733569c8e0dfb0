#include "openmm/gpu/device_link.h"

using OpenMM::ComputeContext;
using OpenMM::ContextSelector;

namespace fastnb {
namespace {

// The way from a device to its link.
struct Signpost : ComputeContext::ReorderListener {
    explicit Signpost(std::weak_ptr<DeviceLink> link) : link(std::move(link)) {}
    void execute() override {}
    const std::weak_ptr<DeviceLink> link;
};

} // namespace

std::shared_ptr<DeviceLink> DeviceLink::of(const GpuPlatform &platform) {
    for (const auto *const listener : platform.compute.getReorderListeners())
        if (const auto *const signpost = dynamic_cast<const Signpost *>(listener))
            if (auto link = signpost->link.lock())
                return link;
    auto link = std::make_shared<DeviceLink>(platform);
    platform.compute.addReorderListener(new Signpost(link));
    return link;
}

DeviceLink::DeviceLink(const GpuPlatform &platform) : platform(platform) {
    const ContextSelector selector(platform.compute);
    decltype(device) adopted; // which a failure destroys while the device is current
    create(adopted, device_context_adopt, &platform.backend, platform.nativeContext, platform.nativeDevice);
    create(openmmStream, device_stream_adopt, adopted.get(), platform.nativeStream);
    device = std::move(adopted);
}

DeviceLink::~DeviceLink() {
    const ContextSelector selector(platform.compute);
    openmmStream.reset();
    device.reset();
}

Precision DeviceLink::precision() const {
    if (platform.compute.getUseDoublePrecision())
        return PRECISION_DOUBLE;
    return platform.compute.getUseMixedPrecision() ? PRECISION_MIXED : PRECISION_SINGLE;
}

OpenMMBuffers DeviceLink::openmmBuffers() const {
    ComputeContext &host = platform.compute;
    const DeviceScalar sum = precision() == PRECISION_SINGLE ? DEVICE_FLOAT : DEVICE_DOUBLE;
    OpenMMBuffers buffers = {};
    buffers.positions = borrow(host.getPosq(), {platform.real(), 4});
    // OpenMM sends the other devices no corrections.
    if (precision() == PRECISION_MIXED && host.getContextIndex() == 0)
        buffers.corrections = borrow(host.getPosqCorrection(), {DEVICE_FLOAT, 4});
    buffers.forces = borrow(host.getLongForceBuffer(), {DEVICE_INT64, 1});
    buffers.derivative_columns = int(host.getEnergyParamDerivNames().size());
    if (buffers.derivative_columns > 0)
        buffers.derivatives = borrow(host.getEnergyParamDerivBuffer(), {sum, 1});
    buffers.energy = borrow(host.getEnergyBuffer(), {sum, 1});
    return buffers;
}

} // namespace fastnb
