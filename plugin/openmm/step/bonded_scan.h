// The energy of OpenMM's bonded kernel at many states, without an evaluation for each.
#pragma once

#include "openmm/step/step_device.h"

extern "C" {
#include "step/term_scan.h"
}

namespace fastnb {

class BondedScan {
public:
    explicit BondedScan(StepDevice &device) : device(device), scan(device) {}

    // It adds to OpenMM's forces.
    std::vector<double> energies(unsigned groups, const StateTable &states);

private:
    StepDevice &device;
    OnDevice<TermScan, term_scan_destroy> scan;
};

} // namespace fastnb
