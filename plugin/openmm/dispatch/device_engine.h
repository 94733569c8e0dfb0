// A GPU plugin's part of a Context's engine.
#pragma once

#include <openmm/internal/ContextImpl.h>

#include <memory>

namespace fastnb {

class DeviceEngine {
public:
    virtual ~DeviceEngine() = default;
};

// Where the Context keeps it. It is empty until the plugin first needs one.
std::shared_ptr<DeviceEngine> &deviceEngineOf(OpenMM::ContextImpl &context);

} // namespace fastnb
