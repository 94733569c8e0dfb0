// A platform does not say which factory makes a kernel.
#pragma once

#include <openmm/KernelFactory.h>
#include <openmm/Platform.h>

namespace fastnb {

// Null if there is none.
const OpenMM::KernelFactory *registeredFactory(const OpenMM::Platform &platform, const std::string &name);

} // namespace fastnb
