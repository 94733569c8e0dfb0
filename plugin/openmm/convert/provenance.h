// Notes in each host's draft what it has absorbed, for the checks of later edits.
#pragma once

#include "openmm/convert/absorption.h"
#include "openmm/convert/force_list.h"

namespace fastnb {

// Changes only the drafts.
void noteAbsorbedTerms(const OpenMM::System &system, const Departures &departures, Absorption &absorption);

} // namespace fastnb
