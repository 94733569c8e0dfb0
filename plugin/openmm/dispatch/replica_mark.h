// Marks a replica by its integrator, since that survives reinitialize.
#pragma once

#include <openmm/Integrator.h>

#include <functional>

namespace fastnb {

struct ReplicaMark {
    int count = 0; // of all the replicas; 0 for a Context that is none
    int index = 0;
    // For the start of each Context, before the integrator's kernels read their seed. Gives that seed.
    std::function<int()> prepareSeed;
};

// A count of 0 takes the mark away.
void markAsReplica(const OpenMM::Integrator &integrator, ReplicaMark mark);
const ReplicaMark &replicaMarkOf(const OpenMM::Integrator &integrator);

} // namespace fastnb
