// OpenMM's libraries have no versioned soname, and their classes change between minor versions.
#pragma once

namespace fastnb {

bool isOpenMMVersionSupported();
void checkOpenMMVersion();

} // namespace fastnb
