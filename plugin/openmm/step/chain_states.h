// The beads of Nose-Hoover chains by their chain's number, as OpenMM's GPU platforms store them. A chain is
// missing until it has taken a step.
#pragma once

extern "C" {
#include "step/chains.h"
}

#include <iosfwd>
#include <map>
#include <vector>

namespace fastnb {

using ChainStates = std::map<int, std::vector<Bead>>;

void writeCheckpoint(const ChainStates &states, Precision precision, std::ostream &stream);
ChainStates readCheckpoint(Precision precision, std::istream &stream);

// As a State has them: a list for each chain, which is empty for a missing one.
using BeadLists = std::vector<std::vector<double>>;
void splitIntoLists(const ChainStates &states, BeadLists &positions, BeadLists &velocities);
ChainStates joinLists(const BeadLists &positions, const BeadLists &velocities);

} // namespace fastnb
