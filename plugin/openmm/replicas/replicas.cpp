#include "openmm/replicas/replicas.h"

#include "openmm/analysis/state_energies.h"
#include "openmm/compat/context_impl.h"
#include "openmm/dispatch/replica_mark.h"
#include "openmm/replicas/integrator_copies.h"
#include "openmm/replicas/stepping.h"
#include "openmm/replicas/threads.h"
#include "openmm/support/error.h"
#include "openmm/support/run_on_threads.h"

#include <algorithm>
#include <utility>

using OpenMM::Context;

namespace fastnb {

Replicas::Replica::Replica(const IntegratorCopies &copies, int index, int count)
    : integrator(copies.make(index)), ownSeed(copies.renewsSeeds() ? seedOf(*integrator) : 0) {
    markAsReplica(*integrator, {count, index, [this] { return prepareSeed(); }});
}

Replicas::Replica::~Replica() {
    markAsReplica(*integrator, {});
}

// With a seed of 0, OpenMM draws new noise after each reinitialize. One that the user has set since stays.
int Replicas::Replica::prepareSeed() {
    if (std::exchange(hasBegun, true) && ownSeed != 0 && ownSeed == seedOf(*integrator)) {
        renewSeed(*integrator);
        ownSeed = seedOf(*integrator);
    }
    return seedOf(*integrator);
}

Replicas::Replicas(const OpenMM::System &system, const OpenMM::Integrator &integrator, int count,
                   OpenMM::Platform *platform, const Properties &properties) {
    if (count < 1 || count > MAX_COUNT)
        throw Error(FASTNB_INVALID, "the number of replicas must be from 1 to " + std::to_string(MAX_COUNT) +
                                        ", not " + std::to_string(count));
    if (platform == nullptr && !properties.empty())
        throw Error(FASTNB_INVALID, "properties need a platform");
    const IntegratorCopies copies(system, integrator);
    if (platform == nullptr) { // the choice depends on the System's forces, which the owner lacks
        Replica trial(copies, 0, 1);
        platform = &Context(system, *trial.integrator).getPlatform();
    }
    ownerSystem.addParticle(1);
    owner = std::make_unique<Context>(ownerSystem, ownerIntegrator, *platform, properties);

    for (int index = 0; index < count; index++) {
        try {
            auto replica = std::make_unique<Replica>(copies, index, count);
            replica->context.reset(implOf(*owner).createLinkedContext(system, *replica->integrator));
            replicas.push_back(std::move(replica));
        } catch (const std::exception &error) {
            if (index == 0)
                throw;
            // Only the room that is left differs from the first one's case. The message needs some too.
            replicas.clear();
            throw Error(FASTNB_NO_MEMORY, "there is room for only " + std::to_string(index) + " of the " +
                                              std::to_string(count) + " replicas: " + error.what());
        }
    }
}

Context &Replicas::context(int index) const {
    if (index < 0 || index >= count())
        throw Error(FASTNB_INVALID,
                    "there is no replica " + std::to_string(index) + " among " + std::to_string(count()));
    return *replicas[index]->context;
}

std::vector<Context *> Replicas::contexts() const {
    std::vector<Context *> all;
    all.reserve(replicas.size());
    for (const auto &replica : replicas)
        all.push_back(replica->context.get());
    return all;
}

void Replicas::step(int steps, int *stopped) {
    if (steps < 0)
        throw Error(FASTNB_INVALID, "the number of steps is negative: " + std::to_string(steps));
    stepTogether(contexts(), steps, stopped);
}

std::vector<double> Replicas::energies(const std::vector<std::string> &names, const double *values,
                                       int stateCount, int groups) const {
    const std::vector<Context *> all = contexts();
    std::vector<double> table(all.size() * size_t(stateCount));
    const size_t threads = threadsFor(all);
    runOnThreads(threads, [&](size_t first) {
        for (size_t index = first; index < all.size(); index += threads) {
            const auto row = computeStateEnergies(*all[index], names, values, stateCount, groups);
            std::copy(row.begin(), row.end(), table.data() + index * row.size());
        }
    });
    return table;
}

} // namespace fastnb
