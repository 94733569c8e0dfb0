#include "openmm/gpu/gpu_device.h"

#include <openmm/common/ContextSelector.h>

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

GpuDevice::GpuDevice(const GpuPlatform &gpu, Model *model, const int *derivativeColumns)
    : platform(gpu), fft(platform) {
    const ContextSelector selector(compute());
    try {
        create(device, device_context_adopt, &platform.backend, platform.nativeContext,
               platform.nativeDevice);
        create(stream, device_stream_adopt, device.get(), platform.nativeStream);
        const EngineHost host = {device.get(),
                                 stream.get(),
                                 precisionOf(compute()),
                                 platform.deterministic,
                                 fft.provider(device.get()),
                                 compute().getContextIndex(),
                                 compute().getNumContexts() - 1,
                                 derivativeColumns};
        create(engine, engine_create, &host, model);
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
    engine.reset();
    stream.reset();
    device.reset();
}

// The energy buffer does not exist yet when the force is initialized.
const EngineBuffers *GpuDevice::hostBuffers() {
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

void GpuDevice::takeChange() {
    engine_take_change(engine.get());
}

void GpuDevice::storeChangedCharges() {
    const ContextSelector selector(compute());
    check(engine_store_charges(engine.get(), hostBuffers()));
}

void GpuDevice::atomsWereReordered(const std::vector<int> &order) {
    engine_atoms_reordered(engine.get(), order.data());
}

void GpuDevice::setDomains(const std::vector<int> &domains) {
    const ContextSelector selector(compute());
    check(engine_set_domains(engine.get(), domains.data()));
}

void GpuDevice::timeStages(bool on) {
    const ContextSelector selector(compute());
    check(engine_time_stages(engine.get(), on));
}

EngineReport GpuDevice::report() {
    const ContextSelector selector(compute());
    EngineReport result = {};
    check(engine_report(engine.get(), &result));
    result.device_bytes += fft.deviceBytes();
    return result;
}

Owned<float, std::free> GpuDevice::downloadPositions() {
    const ContextSelector selector(compute());
    Owned<float, std::free> positions;
    create(positions, engine_download_positions, engine.get(), hostBuffers());
    return positions;
}

void GpuDevice::begin(const Request &request, bool inspect) {
    const ContextSelector selector(compute());
    inspecting = inspect;
    check(engine_begin(engine.get(), hostBuffers(), &request, &constantEnergy));
}

// OpenMM has made the device current.
double GpuDevice::finish() {
    bool repeat = false;
    check(engine_finish(engine.get(), inspecting, &repeat));
    if (repeat)
        compute().setForcesValid(false);
    return constantEnergy;
}

Analysis GpuDevice::analyze(const Request &request, std::vector<OpenMM::Vec3> &forces) {
    const ContextSelector selector(compute());
    Analysis analysis = {};
    check(engine_analyze(engine.get(), hostBuffers(), &request, coordinates(forces), &analysis));
    return analysis;
}

void GpuDevice::energyDifferences(const Request &request, const std::vector<double> &states,
                                  std::vector<double> &differences) {
    const ContextSelector selector(compute());
    check(engine_state_energies(engine.get(), &request, states.data(), int(differences.size()),
                                differences.data()));
}

} // namespace fastnb
