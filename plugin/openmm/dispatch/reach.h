// Whether a force that has no virial may act between molecules, and so add to the molecular pressure.
#pragma once

#include <openmm/Force.h>

#include <string>
#include <vector>

namespace fastnb {

struct Reach {
    std::string objection; // why it may, whatever the positions are; or empty
    // The bonded terms that join molecules, and all of them if they are periodic.
    std::vector<int> doubtfulAtoms;
    size_t atomsInTerm = 0;
    bool isPeriodic = false;
};

// `molecules` has the molecule of each atom.
Reach reachOf(const OpenMM::Force &force, const std::vector<int> &molecules);

} // namespace fastnb
