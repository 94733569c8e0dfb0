// What computes the nonbonded forces of a Context, those in inner Contexts included.
#pragma once

#include "openmm/support/record.h"

#include <openmm/Context.h>

#include <vector>

namespace fastnb {

std::vector<Record> describe(OpenMM::Context &context);
void timeStages(OpenMM::Context &context, bool on);

} // namespace fastnb
