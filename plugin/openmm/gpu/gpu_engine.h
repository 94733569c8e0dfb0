// A Context's engine on CUDA or OpenCL: it owns the links to the devices, and the runtime.
#pragma once

#include "openmm/dispatch/device_engine.h"
#include "openmm/gpu/gpu_runtime.h"

namespace fastnb {

// Every kernel that uses it keeps it alive, since OpenMM deletes some of them after the Context's Impls.
class GpuEngine : public DeviceEngine {
public:
    static std::shared_ptr<GpuEngine> of(OpenMM::ContextImpl &context);

    explicit GpuEngine(OpenMM::ContextImpl &context) : context(context), platforms(gpuPlatformsOf(context)) {}

    // The first call touches the device.
    const DeviceLink &link(size_t device);

    // The sort depends on whether a force is periodic, so forces that differ in that have two runtimes.
    GpuRuntime &runtimeForPairs(bool isPeriodic);
    bool hasTwoRuntimes() const { return runtimes.size() > 1; }
    // Once the forces are initialized: the pair forces' runtime, or else one without a sort.
    GpuRuntime &runtimeForSteps();
    // Frees the device's memory for OpenMM's kernels, after the last force has left.
    void dropIfUnused(const GpuRuntime &runtime);

    // Grows whenever OpenMM has swapped or wrapped molecules, or loaded a checkpoint.
    long long reorders() const { return reorderCount; }

    OpenMM::ContextImpl &context;
    const std::vector<GpuPlatform> platforms;
    int sharers = 0; // other Contexts that run on the device at the same time; set before there is a runtime

private:
    // OpenMM owns these two.
    struct Finisher;
    struct Listener;

    GpuRuntime &addRuntime(bool isPeriodic, bool hasPairs);

    std::vector<std::unique_ptr<DeviceLink>> links;
    std::vector<std::unique_ptr<GpuRuntime>> runtimes;
    GpuRuntime *ofSteps = nullptr;
    long long reorderCount = 0;
};

} // namespace fastnb
