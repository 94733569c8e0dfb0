// The runtime on one device of an OpenMM Context.
#pragma once

#include "openmm/gpu/device_link.h"
#include "openmm/gpu/stock_fft.h"

#include <cstdlib>

namespace fastnb {

// Each call makes the device current for itself.
class GpuDevice {
public:
    // `kind` says what the link can't: whether it is periodic, has pairs, and shares the device.
    GpuDevice(const DeviceLink &link, const RuntimeSetup &kind);
    GpuDevice(const GpuDevice &) = delete;
    GpuDevice &operator=(const GpuDevice &) = delete;
    ~GpuDevice();

    OpenMM::ComputeContext &compute() const { return platform.compute; }
    Runtime *runtime() const { return ownRuntime.get(); }
    // They exist once the Context is initialized.
    const OpenMMBuffers *openmmBuffers();

    // Calls a function of the core, and throws if it fails.
    template <class Function, class... Arguments> void call(Function function, Arguments... arguments) const {
        const DeviceSelector selector(compute());
        check(function(arguments...));
    }

    size_t libraryBytes() const { return fft.deviceBytes(); }
    EngineReport report() const;
    Owned<float, std::free> downloadPositions();

private:
    const DeviceLink &link;
    const GpuPlatform &platform;
    StockFft fft;
    Owned<Runtime, runtime_destroy> ownRuntime;
    OpenMMBuffers buffers = {};
};

using GpuDevices = std::vector<std::unique_ptr<GpuDevice>>;

// A force's object on each device, which is destroyed with that device current.
template <class T, auto destroy> class OnEachDevice {
public:
    explicit OnEachDevice(const GpuDevices &devices) : devices(devices) {}
    OnEachDevice(const OnEachDevice &) = delete;
    OnEachDevice &operator=(const OnEachDevice &) = delete;

    ~OnEachDevice() {
        for (size_t i = 0; i < objects.size(); i++) {
            const DeviceSelector selector(devices[i]->compute());
            destroy(objects[i]);
        }
    }

    // The function takes the runtime first, and the address of its result last.
    template <class Create, class... Arguments> void create(Create function, Arguments... arguments) {
        objects.resize(devices.size());
        for (size_t i = 0; i < devices.size(); i++)
            devices[i]->call(function, devices[i]->runtime(), arguments..., &objects[i]);
    }

    T *operator[](size_t device) const { return objects[device]; }
    auto begin() const { return objects.begin(); }
    auto end() const { return objects.end(); }

private:
    const GpuDevices &devices;
    std::vector<T *> objects;
};

} // namespace fastnb
