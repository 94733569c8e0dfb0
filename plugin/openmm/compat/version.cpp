#include "openmm/compat/version.h"

#include "openmm/support/error.h"

#include <openmm/Platform.h>

namespace fastnb {

static constexpr const char *SUPPORTED_VERSION = "8.6";

bool isOpenMMVersionSupported() {
    return (OpenMM::Platform::getOpenMMVersion() + ".").rfind(SUPPORTED_VERSION + std::string("."), 0) == 0;
}

void checkOpenMMVersion() {
    if (!isOpenMMVersionSupported())
        throw Error(FASTNB_WRONG_VERSION, std::string("this plugin needs OpenMM ") + SUPPORTED_VERSION +
                                              ", but the loaded OpenMM is version " +
                                              OpenMM::Platform::getOpenMMVersion());
}

} // namespace fastnb
