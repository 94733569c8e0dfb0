// Makes a device current while it lives, as OpenMM's ContextSelector does. Each change takes a lock that all
// threads on that device share, so it makes none where the device is current already.
#pragma once

#include <openmm/common/ContextSelector.h>

#include <optional>

namespace fastnb {

// Each plugin library defines it.
bool isCurrent(OpenMM::ComputeContext &compute);

class DeviceSelector {
public:
    explicit DeviceSelector(OpenMM::ComputeContext &compute) {
        if (!isCurrent(compute))
            selector.emplace(compute);
    }

private:
    std::optional<OpenMM::ContextSelector> selector;
};

} // namespace fastnb
