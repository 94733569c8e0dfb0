// Finds the instructions of a script that depend on an energy or a sum, and writes their code for the device;
// see step/globals.h. Each instruction always runs in the same place, whatever the user reads meanwhile.
#pragma once

#include "openmm/step/script/script.h"

namespace fastnb {

// Sets Instruction::isOnDevice. A routine's number is its instruction's place. Empty if none is on the
// device.
std::string writeDeviceRoutines(Script &script);

} // namespace fastnb
