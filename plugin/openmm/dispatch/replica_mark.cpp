#include "openmm/dispatch/replica_mark.h"

#include "openmm/support/side_table.h"

namespace fastnb {
namespace {

// Never destroyed: replicas with static storage may outlive it otherwise.
SideTable<ReplicaMark> &marks() {
    static auto *const table = new SideTable<ReplicaMark>;
    return *table;
}

} // namespace

void markAsReplica(const OpenMM::Integrator &integrator, ReplicaMark mark) {
    if (mark.count > 0)
        marks().edit(&integrator) = std::move(mark);
    else
        marks().erase(&integrator);
}

const ReplicaMark &replicaMarkOf(const OpenMM::Integrator &integrator) {
    return marks().read(&integrator);
}

} // namespace fastnb
