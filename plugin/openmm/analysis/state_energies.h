// The potential energy of a Context's configuration at other values of its global parameters.
#pragma once

#include <openmm/Context.h>

#include <string>
#include <vector>

namespace fastnb {

// `values` holds a row for each of `count` states, with one value for each name. Parameters that are not
// named keep their present values. `groups` is a mask of force groups. The Context is left as it was.
std::vector<double> computeStateEnergies(OpenMM::Context &context, const std::vector<std::string> &names,
                                         const double *values, int count, int groups);

} // namespace fastnb
