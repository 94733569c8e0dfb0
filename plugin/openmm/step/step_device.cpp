#include "openmm/step/step_device.h"

#include <openmm/common/BondedUtilities.h>
#include <openmm/common/IntegrationUtilities.h>

namespace fastnb {
namespace {

struct ReorderCounter : OpenMM::ComputeContext::ReorderListener {
    explicit ReorderCounter(std::shared_ptr<long long> count) : count(std::move(count)) {}
    void execute() override { ++*count; }
    const std::shared_ptr<long long> count;
};

} // namespace

StepDevice::StepDevice(OpenMM::ContextImpl &context, const GpuPlatform &platform)
    : context(context), platform(platform) {
    compute().addReorderListener(new ReorderCounter(reorderCount));
}

const KernelConfig *StepDevice::config() {
    if (!link) {
        auto found = DeviceLink::of(platform);
        ownConfig = {found->context(), found->stream(), found->precision(), false, 0, 1, {}, 0};
        check(config_choose_tuning(&ownConfig, platform.repeatability));
        link = std::move(found);
    }
    return &ownConfig;
}

void StepDevice::shareWith(int otherContexts) {
    config();
    link->sharers = otherContexts;
}

OpenMMBuffers StepDevice::openmmBuffers() {
    config();
    return link->openmmBuffers();
}

OpenMMState StepDevice::openmmState() {
    const OpenMMBuffers buffers = openmmBuffers();
    return {buffers.positions,
            buffers.corrections,
            buffers.forces,
            link->borrow(compute().getVelm(), config_mixed4(config())),
            link->borrow(compute().getAtomIndexArray(), {DEVICE_INT32, 1}),
            {}};
}

DeviceBuffer StepDevice::stockNoise() {
    config();
    return link->borrow(compute().getIntegrationUtilities().getRandom(), {DEVICE_FLOAT, 4});
}

DeviceBuffer StepDevice::openmmParameters() {
    const DeviceType real = config_real(config(), 1);
    const OpenMM::ContextSelector selector(compute());
    compute().updateGlobalParamValues(); // which makes the array
    return link->borrow(compute().getGlobalParamValues(), real);
}

Status StepDevice::enqueueStockBonded(unsigned groups, DeviceStream *stream) const {
    const OpenMM::ComputeQueue previous = compute().getCurrentQueue();
    Status status = STATUS_OK;
    try {
        if (stream != ownConfig.stream)
            compute().setCurrentQueue(platform.wrapStream(device_stream_native(stream)));
        compute().getBondedUtilities().computeInteractions(int(groups));
    } catch (const std::exception &error) {
        status = status_fail(STATUS_DEVICE, "OpenMM's bonded kernel failed: %s", error.what());
    }
    compute().setCurrentQueue(previous);
    return status;
}

void DeviceVectors::upload(size_t first, const std::vector<OpenMM::Vec3> &vectors) const {
    std::vector<std::array<double, 4>> rows;
    rows.reserve(vectors.size());
    for (const OpenMM::Vec3 &vector : vectors)
        rows.push_back({vector[0], vector[1], vector[2], 0});
    device.call(upload_reals, &buffer, device.config()->stream, first, rows.size(), rows.data());
}

std::vector<OpenMM::Vec3> DeviceVectors::download(size_t first, size_t count) const {
    std::vector<double> rows(4 * count);
    const DeviceCopy copy = {device.config()->stream, buffer.type, first, count, false, nullptr, nullptr};
    device.call(device_copy_from, &buffer, rows.data(), copy);
    if (buffer.type.scalar == DEVICE_FLOAT)
        widen_in_place(rows.data(), rows.size());
    std::vector<OpenMM::Vec3> vectors(count);
    for (size_t i = 0; i < count; i++)
        vectors[i] = {rows[4 * i], rows[4 * i + 1], rows[4 * i + 2]};
    return vectors;
}

} // namespace fastnb
