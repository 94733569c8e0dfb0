#include "openmm/convert/force_list.h"

#include "openmm/compat/system_forces.h"

#include <openmm/Force.h>

#include <mutex>

namespace fastnb {
namespace {

struct Retirement {
    std::mutex mutex;
    std::list<std::shared_ptr<RetiredForce>> forces;
};

// Never destroyed: a System with static storage may outlive it otherwise.
Retirement &retirement() {
    static auto *const all = new Retirement;
    return *all;
}

} // namespace

ForceListChange::ForceListChange(OpenMM::System &system, const Departures &departures,
                                 std::vector<std::unique_ptr<OpenMM::Force>> added)
    : system(system), added(std::move(added)) {
    retirement();
    for (int i = 0; i < system.getNumForces(); i++) {
        if (departures[i])
            retired.push_back(departures[i]);
        else
            forces.push_back(&system.getForce(i));
    }
    for (const auto &force : this->added)
        forces.push_back(force.get());
}

void ForceListChange::commit() {
    const std::lock_guard lock(retirement().mutex);
    for (const auto &entry : retired)
        entry->owner.reset(entry->force);
    retirement().forces.splice(retirement().forces.end(), retired);
    forceListOf(system).swap(forces);
    for (auto &force : added)
        force.release(); // NOLINT(bugprone-unused-return-value): the System owns it now
}

void releaseAbsorbed(const OpenMM::System *system) {
    const std::lock_guard lock(retirement().mutex);
    retirement().forces.remove_if([&](const auto &entry) { return entry->system == system; });
}

} // namespace fastnb
