// Advances or minimizes Contexts that share a device, so that as much of their work as possible overlaps.
#pragma once

#include <openmm/Context.h>

#include <string>
#include <vector>

namespace fastnb {

struct Members {
    std::vector<OpenMM::Context *> contexts;
    // A Context whose entry is not 0 is left alone. One that fails gets a 1, and the others complete their
    // work before the call throws.
    int *stopped;
    std::string noun; // for one of them, in that message
};

void stepTogether(const Members &members, int steps);
// The arguments are those of LocalEnergyMinimizer.
void minimizeTogether(const Members &members, double tolerance, int maxIterations);

} // namespace fastnb
