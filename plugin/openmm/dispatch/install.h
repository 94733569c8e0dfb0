// Takes over a platform's nonbonded kernel.
#pragma once

#include <openmm/Platform.h>

namespace fastnb {

// The plugin library for platforms of this name must be loaded.
void install(OpenMM::Platform &platform);

} // namespace fastnb
