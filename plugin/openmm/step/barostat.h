// The device's part of a Monte Carlo barostat. The choice of a trial and its acceptance stay OpenMM's.
#pragma once

#include "openmm/step/step_device.h"

extern "C" {
#include "step/scaling.h"
}

namespace fastnb {

// What a Context knows of its barostat's trials.
class Trials {
public:
    explicit Trials(StepDevice &device) : device(device) {}

    // OpenMM wraps molecules into the box when it reorders them, and undoes that through the host before the
    // box changes. It looks at every atom to find out, which a trial can do without.
    bool isUnwrapped() const { return reordersWhenUnwrapped == device.reorders(); }
    void unwrap();

    StepDevice &device;

private:
    std::optional<long long> reordersWhenUnwrapped;
};

// It keeps `trials` and its device alive.
OpenMM::KernelImpl *createBarostatKernel(std::shared_ptr<Trials> trials);

} // namespace fastnb
