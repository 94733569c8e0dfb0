// The device that a Context steps on, and what all parts of the step know of that Context.
#pragma once

#include "openmm/dispatch/step_dispatch.h"
#include "openmm/gpu/device_link.h"

extern "C" {
#include "step/scaling.h"
#include "step/total.h"
#include "step/whole_step.h"
}

#include <map>

namespace fastnb {

class StepDevice {
public:
    StepDevice(OpenMM::ContextImpl &context, const GpuPlatform &platform);

    OpenMM::ComputeContext &compute() const { return platform.compute; }
    // These touch the device, which a Context that never needs them does not pay for.
    const KernelConfig *config();
    OpenMMState openmmState();
    OpenMMBuffers openmmBuffers();
    DeviceBuffer stockNoise();
    DeviceBuffer openmmParameters();
    // Launches OpenMM's bonded kernel for the core, which takes no exceptions. The device must be current.
    Status enqueueStockBonded(unsigned groups, DeviceStream *stream) const;
    // Before any force is initialized.
    void shareWith(int otherContexts);

    // Calls a function of the core with the device current, and throws if it fails.
    template <class Function, class... Arguments> void call(Function function, Arguments... arguments) const {
        const OpenMM::ContextSelector selector(compute());
        check(function(arguments...));
    }

    template <class Kernel> std::unique_ptr<Kernel> createStock() const {
        return std::unique_ptr<Kernel>(
            static_cast<Kernel *>(pluginAdapter.createNamedStock(Kernel::Name(), context)));
    }

    // Grows whenever OpenMM has swapped or wrapped molecules, or loaded a checkpoint.
    long long reorders() const { return *reorderCount; }

    void holdGenerator(bool isWanted) const {
        if (generatorLock != nullptr)
            generatorLock->hold(isWanted);
    }

    GeneratorLock *generatorLock = nullptr; // while threads step several Contexts
    OpenMM::ContextImpl &context;
    const GpuPlatform platform;
    // By the address of a Force or an Integrator.
    std::map<const void *, Assignment> assignments;

private:
    std::shared_ptr<DeviceLink> link;
    KernelConfig ownConfig = {};
    const std::shared_ptr<long long> reorderCount = std::make_shared<long long>(0);
};

// An object of the core, which is made and destroyed with the device current.
template <class T, auto destroy> class OnDevice {
public:
    explicit OnDevice(const StepDevice &device) : device(device) {}
    OnDevice(const OnDevice &) = delete;
    OnDevice &operator=(const OnDevice &) = delete;

    ~OnDevice() {
        const OpenMM::ContextSelector selector(device.compute());
        object.reset();
    }

    // The function takes the address of its result last.
    template <class Create, class... Arguments> void create(Create function, Arguments... arguments) {
        const OpenMM::ContextSelector selector(device.compute());
        fastnb::create(object, function, arguments...);
    }

    T *get() const { return object.get(); }

private:
    const StepDevice &device;
    Owned<T, destroy> object;
};

// Four `mixed` an element, which start as zero.
class DeviceVectors {
public:
    DeviceVectors(StepDevice &device, size_t count) : device(device) {
        device.call(config_allocate, device.config(), config_mixed4(device.config()), count, &buffer);
    }
    DeviceVectors(const DeviceVectors &) = delete;
    DeviceVectors &operator=(const DeviceVectors &) = delete;

    ~DeviceVectors() {
        const OpenMM::ContextSelector selector(device.compute());
        device_buffer_free(&buffer);
    }

    void upload(size_t first, const std::vector<OpenMM::Vec3> &vectors) const;
    std::vector<OpenMM::Vec3> download(size_t first, size_t count) const;

    DeviceBuffer buffer = {};

private:
    StepDevice &device;
};

} // namespace fastnb
