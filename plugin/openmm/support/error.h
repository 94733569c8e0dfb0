// The exception of this plugin.
#pragma once

#include <fastnb_status.h>
#include <openmm/OpenMMException.h>

#include <string>

namespace fastnb {

class Error : public OpenMM::OpenMMException {
public:
    Error(fastnb_status status, const std::string &message)
        : OpenMMException("fastnb: " + message), status(status) {}

    fastnb_status status;
};

} // namespace fastnb
