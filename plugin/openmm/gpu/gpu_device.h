// An engine on one device of an OpenMM Context.
#pragma once

#include "openmm/gpu/gpu_platform.h"
#include "openmm/gpu/host_fft.h"

#include <cstdlib>

namespace fastnb {

// Each call makes the device current for itself.
class GpuDevice {
public:
    // The columns are the places of the model's derivatives among the Context's.
    GpuDevice(const GpuPlatform &gpu, Model *model, const int *derivativeColumns);
    GpuDevice(const GpuDevice &) = delete;
    GpuDevice &operator=(const GpuDevice &) = delete;
    ~GpuDevice();

    OpenMM::ComputeContext &compute() const { return platform.compute; }

    void takeChange();
    void storeChangedCharges();
    void atomsWereReordered(const std::vector<int> &order);
    void setDomains(const std::vector<int> &domains);
    void timeStages(bool on);
    EngineReport report();
    Owned<float, std::free> downloadPositions();

    // `inspect` has finish() wait for the device. That returns the energy that is not in OpenMM's buffer.
    void begin(const Request &request, bool inspect);
    double finish();
    Analysis analyze(const Request &request, std::vector<OpenMM::Vec3> &forces);
    void energyDifferences(const Request &request, const std::vector<double> &states,
                           std::vector<double> &differences);

private:
    const EngineBuffers *hostBuffers();
    void release();

    const GpuPlatform platform;
    HostFft fft;
    Owned<DeviceContext, device_context_destroy> device;
    Owned<DeviceStream, device_stream_destroy> stream;
    Owned<Engine, engine_destroy> engine;
    EngineBuffers buffers = {};
    bool inspecting = false;
    double constantEnergy = 0;
};

using GpuDevices = std::vector<std::unique_ptr<GpuDevice>>;

} // namespace fastnb
