// One device of an OpenMM Context, as the C core sees it. Everything on that device shares it.
#pragma once

#include "openmm/gpu/device_selector.h"
#include "openmm/gpu/gpu_platform.h"

namespace fastnb {

class DeviceLink {
public:
    explicit DeviceLink(const GpuPlatform &platform);
    DeviceLink(const DeviceLink &) = delete;
    DeviceLink &operator=(const DeviceLink &) = delete;
    ~DeviceLink();

    DeviceContext *context() const { return device.get(); }
    DeviceStream *stream() const { return openmmStream.get(); }
    Precision precision() const;

    DeviceBuffer borrow(OpenMM::ArrayInterface &array, DeviceType type) const {
        return platform.borrow(context(), array, type);
    }
    // They exist once the Context is initialized.
    OpenMMBuffers openmmBuffers() const;

    const GpuPlatform platform;

private:
    Owned<DeviceContext, device_context_destroy> device;
    Owned<DeviceStream, device_stream_destroy> openmmStream;
};

} // namespace fastnb
