#include "openmm/replicas/batch.h"

#include "openmm/analysis/state_energies.h"
#include "openmm/compat/context_impl.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/dispatch/replica_mark.h"
#include "openmm/replicas/integrator_copies.h"
#include "openmm/replicas/stepping.h"
#include "openmm/replicas/threads.h"
#include "openmm/support/error.h"
#include "openmm/support/run_on_threads.h"

#include <algorithm>
#include <optional>
#include <utility>

using OpenMM::Context;

namespace fastnb {
namespace {

bool areSame(const Batch::Recipe &a, const Batch::Recipe &b) {
    return a.system == b.system && a.integrator == b.integrator;
}

} // namespace

Batch::Member::Member(const IntegratorCopies &copies, int index, int count)
    : integrator(copies.make(index)), ownSeed(copies.renewsSeeds() ? seedOf(*integrator) : 0) {
    markAsReplica(*integrator, {count, index, [this] { return prepareSeed(); }});
}

Batch::Member::~Member() {
    markAsReplica(*integrator, {});
}

// With a seed of 0, OpenMM draws new noise after each reinitialize. One that the user has set since stays.
int Batch::Member::prepareSeed() {
    if (std::exchange(hasBegun, true) && ownSeed != 0 && ownSeed == seedOf(*integrator)) {
        renewSeed(*integrator);
        ownSeed = seedOf(*integrator);
    }
    return seedOf(*integrator);
}

void Batch::checkCount(const char *noun, int count) {
    const int most = mostContexts();
    if (count >= 1 && count <= most)
        return;
    const bool threadsAreTheLimit = count > most && count <= MOST_CONTEXTS;
    throw Error(FASTNB_INVALID,
                std::string("the number of ") + noun + "s must be from 1 to " + std::to_string(most) +
                    ", not " + std::to_string(count) +
                    (threadsAreTheLimit ? "; a lower OPENMM_CPU_THREADS allows more, since OpenMM starts "
                                          "that many threads for each"
                                        : ""));
}

template <class Work> void Batch::blame(size_t index, const Work &work) const {
    if (membersAreAlike)
        return work();
    const auto name = [&] { return noun + " " + std::to_string(index) + ": "; };
    try {
        work();
    } catch (const Error &error) {
        throw Error(error.status, name() + error.cause());
    } catch (const OpenMM::OpenMMException &error) {
        throw Error(FASTNB_OPENMM, name() + error.what());
    }
}

Batch::Batch(const char *noun, const std::vector<Recipe> &recipes, OpenMM::Platform *platform,
             const Properties &properties)
    : noun(noun) {
    checkCount(noun, int(recipes.size()));
    if (platform == nullptr && !properties.empty())
        throw Error(FASTNB_INVALID, "properties need a platform");
    const Recipe &first = recipes[0];
    for (const Recipe &recipe : recipes)
        membersAreAlike &= areSame(recipe, first);
    if (platform == nullptr) // the choice depends on the System's forces, which the owner lacks
        blame(0, [&] {
            const Member trial(IntegratorCopies(*first.system, *first.integrator), 0, 1);
            platform = &Context(*first.system, *trial.integrator).getPlatform();
        });
    ownerSystem.addParticle(1);
    owner = std::make_unique<Context>(ownerSystem, ownerIntegrator, *platform, properties);
    addMembers(recipes);
    for (const auto &member : members)
        member->firstStepMemory.reset();
}

std::unique_ptr<Batch::Member> Batch::makeMember(const OpenMM::System &system, const IntegratorCopies &copies,
                                                 int index, int count) const {
    auto member = std::make_unique<Member>(copies, index, count);
    member->context.reset(implOf(*owner).createLinkedContext(system, *member->integrator));
    if (StepPath *const path = stepPathOf(implOf(*member->context)))
        member->firstStepMemory = path->reserveFirstStep();
    return member;
}

void Batch::addMembers(const std::vector<Recipe> &recipes) {
    const int count = int(recipes.size());
    std::optional<IntegratorCopies> copies;
    for (int index = 0; index < count; index++) {
        const Recipe &recipe = recipes[index];
        if (index == 0 || !areSame(recipe, recipes[index - 1]))
            blame(index, [&] { copies.emplace(*recipe.system, *recipe.integrator); });
        const auto add = [&] {
            blame(index, [&] { members.push_back(makeMember(*recipe.system, *copies, index, count)); });
        };
        try {
            add();
        } catch (const std::exception &error) {
            if (index == 0)
                throw;
            // OpenMM has one class of exception for all causes. If this member can be made without the
            // others, it lacked only room.
            members.clear();
            if (!membersAreAlike)
                add();
            throw Error(FASTNB_NO_MEMORY, "there is room for only " + std::to_string(index) + " of the " +
                                              std::to_string(count) + " " + noun + "s: " + error.what());
        }
    }
}

Context &Batch::context(int index) const {
    if (index < 0 || index >= count())
        throw Error(FASTNB_INVALID, "there is no " + noun + " " + std::to_string(index) + " among " +
                                        std::to_string(count()));
    return *members[index]->context;
}

std::vector<Context *> Batch::contexts() const {
    std::vector<Context *> all;
    all.reserve(members.size());
    for (const auto &member : members)
        all.push_back(member->context.get());
    return all;
}

void Batch::step(int steps, int *stopped) {
    if (steps < 0)
        throw Error(FASTNB_INVALID, "the number of steps is negative: " + std::to_string(steps));
    stepTogether({contexts(), stopped, noun}, steps);
}

void Batch::minimize(double tolerance, int maxIterations, int *stopped) {
    if (!(tolerance >= 0))
        throw Error(FASTNB_INVALID, "the tolerance must be at least 0, not " + std::to_string(tolerance));
    if (maxIterations < 0)
        throw Error(FASTNB_INVALID, "the number of iterations is negative: " + std::to_string(maxIterations));
    minimizeTogether({contexts(), stopped, noun}, tolerance, maxIterations);
}

std::vector<double> Batch::energies(const std::vector<std::string> &names, const double *values,
                                    int stateCount, int groups) const {
    const std::vector<Context *> all = contexts();
    std::vector<double> table(all.size() * size_t(stateCount));
    const size_t threads = threadsFor(all);
    runOnThreads(threads, [&](size_t first) {
        for (size_t index = first; index < all.size(); index += threads)
            blame(index, [&] {
                const auto row = computeStateEnergies(*all[index], names, values, stateCount, groups);
                std::copy(row.begin(), row.end(), table.data() + index * row.size());
            });
    });
    return table;
}

} // namespace fastnb
