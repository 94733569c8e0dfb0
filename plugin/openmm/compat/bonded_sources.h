// OpenMM builds its bonded kernel from a piece of source for each force, and keeps those to itself.
#pragma once

#include <openmm/common/BondedUtilities.h>

namespace fastnb {

// Before the Context is initialized. Has that kernel read the box from these rows, in the order of its five
// arguments for the box, and ignore those. Then its arguments never change.
void readBoxFromRows(OpenMM::BondedUtilities &bonded, OpenMM::ArrayInterface &rows);

} // namespace fastnb
