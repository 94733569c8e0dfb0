#include "convert/force_list.h"

#include "openmm/compat/system_forces.h"

#include <openmm/Force.h>

#include <mutex>

namespace fastnb {
namespace {

struct Retirement {
    std::mutex mutex;
    std::list<ForceListChange::Retired> forces;
};

// Never destroyed: a System with static storage may outlive it otherwise.
Retirement &retirement() {
    static auto *const all = new Retirement;
    return *all;
}

} // namespace

ForceListChange::ForceListChange(OpenMM::System &system, const std::vector<bool> &leaves,
                                 std::vector<std::unique_ptr<OpenMM::Force>> added)
    : system(system), added(std::move(added)) {
    retirement();
    for (int i = 0; i < system.getNumForces(); i++) {
        if (leaves[i])
            retired.push_back({&system, &system.getForce(i)});
        else
            forces.push_back(&system.getForce(i));
    }
    for (const auto &force : this->added)
        forces.push_back(force.get());
}

void ForceListChange::commit() {
    const std::lock_guard lock(retirement().mutex);
    retirement().forces.splice(retirement().forces.end(), retired);
    forceListOf(system).swap(forces);
    for (auto &force : added)
        force.release(); // NOLINT(bugprone-unused-return-value): the System owns it now
}

void releaseAbsorbed(const OpenMM::System *system) {
    const std::lock_guard lock(retirement().mutex);
    retirement().forces.remove_if([&](const ForceListChange::Retired &entry) {
        if (entry.system == system)
            delete entry.force;
        return entry.system == system;
    });
}

} // namespace fastnb
