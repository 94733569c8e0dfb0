// Why a Custom force can't be absorbed.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

namespace fastnb {

// The message completes a sentence about the force.
class Refusal : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

constexpr const char *UNKNOWN_FORM = "its energy is not of a form that fastnb computes";

// Why the attempt failed, be it by a Refusal or by an error of OpenMM's. Empty if it succeeded.
std::optional<std::string> refusalOf(const std::function<void()> &attempt);

} // namespace fastnb
