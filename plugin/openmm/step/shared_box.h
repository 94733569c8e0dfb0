// The box in an array on the device, which both fastnb's and OpenMM's periodic terms read.
#pragma once

#include "openmm/step/step_device.h"

extern "C" {
#include "bonded/box_rows.h"
}

#include <openmm/common/ComputeArray.h>

namespace fastnb {

class SharedBox {
public:
    explicit SharedBox(StepDevice &device) : device(device), rows(device) {}

    // The first call makes the array. Until then the box costs nothing.
    OpenMM::ComputeArray &array();
    // Empty if there is no array.
    DeviceBuffer buffer();
    // Once the forces are surveyed: lets OpenMM's periodic terms read the array.
    void shareWithStock();
    // At the start of each evaluation.
    void follow();

private:
    StepDevice &device;
    OpenMM::ComputeArray values;
    OnDevice<BoxRows, box_rows_destroy> rows;
};

} // namespace fastnb
