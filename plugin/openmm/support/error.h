// The exception of this plugin.
#pragma once

#include <fastnb_status.h>
#include <openmm/OpenMMException.h>

#include <string>
#include <string_view>

namespace fastnb {

class Error : public OpenMM::OpenMMException {
public:
    Error(fastnb_status status, const std::string &message)
        : OpenMMException(std::string(PREFIX) + message), status(status) {}

    // The message without its prefix.
    std::string cause() const { return what() + PREFIX.size(); }

    fastnb_status status;

private:
    static constexpr std::string_view PREFIX = "fastnb: ";
};

} // namespace fastnb
