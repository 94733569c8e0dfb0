#include "openmm/compat/version.h"

#include "openmm/support/error.h"

#include <openmm/Platform.h>

namespace fastnb {

bool isOpenMMVersionSupported() {
    return (OpenMM::Platform::getOpenMMVersion() + ".").rfind(BUILT_FOR ".", 0) == 0;
}

void checkOpenMMVersion() {
    if (!isOpenMMVersionSupported())
        throw Error(FASTNB_WRONG_VERSION, "this plugin needs OpenMM " BUILT_FOR
                                          ", but the loaded OpenMM is version " +
                                              OpenMM::Platform::getOpenMMVersion());
}

} // namespace fastnb
