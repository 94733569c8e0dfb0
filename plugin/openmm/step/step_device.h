// The device that a Context steps on, and what all parts of the step know of that Context.
#pragma once

#include "openmm/dispatch/step_path.h"
#include "openmm/gpu/gpu_engine.h"

extern "C" {
#include "step/fusion.h"
#include "step/queue.h"
}

#include <map>

namespace fastnb {

class StepDevice {
public:
    StepDevice(std::shared_ptr<GpuEngine> given, const StepRequest &request);
    StepDevice(const StepDevice &) = delete;
    StepDevice &operator=(const StepDevice &) = delete;
    ~StepDevice();

    OpenMM::ComputeContext &compute() const { return engine->platforms[0].compute; }
    // Once the forces are initialized.
    GpuRuntime &runtime() const { return engine->runtimeForSteps(); }
    Runtime *coreRuntime() const { return runtime().devices()[0]->runtime(); }
    const KernelConfig *config() const { return runtime_config(coreRuntime()); }
    // Once the integrator is, too.
    Stepper *stepper();
    int largestCoupledBlock() const;
    DeviceBuffer stockNoise() const;
    DeviceBuffer openmmParameters() const;
    // OpenMM's bonded kernel, for the core.
    StockTerms stockTerms() { return {enqueueStockBonded, this}; }

    // Ends the step with this update, and with the sending of its sum if it has one. The step may be queued.
    void run(Step step, const UpdateRequest &request);
    // Call before any of OpenMM's code touches the device. The core's functions need no such call.
    void launchQueuedSteps() const;
    // Null until a step has been queued.
    StepQueue *stepQueue() const { return queue.get(); }
    // For whoever lets OpenMM's kernels add to its forces.
    void openmmForcesWillChange();

    // Calls a function of the core with the device current, and throws if it fails.
    template <class Function, class... Arguments> void call(Function function, Arguments... arguments) const {
        const DeviceSelector selector(compute());
        check(function(arguments...));
    }

    template <class Kernel> std::unique_ptr<Kernel> createStock() const {
        return std::unique_ptr<Kernel>(
            static_cast<Kernel *>(pluginAdapter.createNamedStock(Kernel::Name(), context)));
    }

    long long reorders() const { return engine->reorders(); }

    void holdGenerator(bool isWanted) const {
        if (generatorLock != nullptr)
            generatorLock->hold(isWanted);
    }

    // Once the forces are initialized.
    void survey();
    // From the kernel of an integrator that does nothing but call it.
    void countOwnIntegrator() { stockIntegrators--; }
    // From the kernel of an AndersenThermostat.
    void noteCollisions() { facts.has_collisions = true; }
    // For the Context as it is now.
    Fusion fusion() const;

    GeneratorLock *generatorLock = nullptr; // while threads step several Contexts
    Holder holder;
    OpenMM::ContextImpl &context;
    const std::function<unsigned(const ForceSet &)> presentGroups;
    // By the address of a Force or an Integrator.
    std::map<const void *, Assignment> assignments;
    // A mask of the groups with terms in OpenMM's bonded kernel, and whether any of those needs the box.
    unsigned stockGroups = 0;
    bool stockTermsArePeriodic = false;

private:
    static Status enqueueStockBonded(void *device, unsigned groups, DeviceStream *stream);

    const std::shared_ptr<GpuEngine> engine;
    const std::function<int()> ownPairForces;
    Owned<Stepper, stepper_destroy> ownStepper;
    Owned<StepQueue, step_queue_destroy> queue;
    FusionFacts facts = {}; // those that never change
    std::string foreignForce;
    int pairForces = 0, stockIntegrators = 0;
};

// An object of the core, which is made and destroyed with the device current.
template <class T, auto destroy> class OnDevice {
public:
    explicit OnDevice(const StepDevice &device) : device(device) {}
    OnDevice(const OnDevice &) = delete;
    OnDevice &operator=(const OnDevice &) = delete;

    ~OnDevice() {
        const DeviceSelector selector(device.compute());
        object.reset();
    }

    // The function takes the address of its result last.
    template <class Create, class... Arguments> void create(Create function, Arguments... arguments) {
        const DeviceSelector selector(device.compute());
        fastnb::create(object, function, arguments...);
    }

    T *get() const { return object.get(); }

private:
    const StepDevice &device;
    Owned<T, destroy> object;
};

// Its elements start as zero.
class DeviceArray {
public:
    DeviceArray(StepDevice &device, DeviceType type, size_t count) : device(device) {
        device.call(config_allocate, device.config(), type, count, &buffer);
    }
    DeviceArray(const DeviceArray &) = delete;
    DeviceArray &operator=(const DeviceArray &) = delete;

    ~DeviceArray() {
        const DeviceSelector selector(device.compute());
        device_buffer_free(&buffer);
    }

    DeviceBuffer buffer = {};

protected:
    StepDevice &device;
};

// Four `mixed` an element.
class DeviceVectors : public DeviceArray {
public:
    DeviceVectors(StepDevice &device, size_t count)
        : DeviceArray(device, config_mixed4(device.config()), count) {}

    void upload(size_t first, const std::vector<OpenMM::Vec3> &vectors) const;
    std::vector<OpenMM::Vec3> download(size_t first, size_t count) const;
};

} // namespace fastnb
