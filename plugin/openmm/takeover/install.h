// Takes over a platform's nonbonded kernels.
#pragma once

#include "openmm/dispatch/adapter.h"

#include <openmm/Platform.h>

namespace fastnb {

// The plugin library for platforms of this name must be loaded.
void install(OpenMM::Platform &platform);

// Installs it on every registered platform of its name, and keeps it for install().
void registerAdapter(const Adapter &adapter);

// Each load of OpenMM's plugin folder registers its platforms again, and OpenMM may choose any of the copies.
void installOnNewPlatforms();

} // namespace fastnb
