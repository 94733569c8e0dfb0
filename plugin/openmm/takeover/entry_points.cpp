// What OpenMM calls when it loads a plugin library.
#include "openmm/takeover/install.h"

// Without it OpenMM would find the one in the platform's own library, and register that platform twice.
extern "C" __attribute__((visibility("default"))) void registerPlatforms() {}

extern "C" __attribute__((visibility("default"))) void registerKernelFactories() {
    fastnb::registerAdapter(fastnb::pluginAdapter);
}
