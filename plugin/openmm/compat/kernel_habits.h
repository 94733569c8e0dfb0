// What OpenMM's force kernels do on a GPU, by their source. They go by name, since some live in other
// plugins.
#pragma once

#include <array>
#include <string_view>

namespace fastnb {

constexpr std::array<std::string_view, 6> HOST_LIST_KERNELS = {
    "CalcCustomNonbondedForce",   "CalcGBSAOBCForce",         "CalcCustomGBForce",
    "CalcConstantPotentialForce", "CalcAmoebaMultipoleForce", "CalcHippoNonbondedForce"};

} // namespace fastnb
