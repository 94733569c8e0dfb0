#include "openmm/replicas/stepping.h"

#include "openmm/compat/context_impl.h"
#include "openmm/compat/kernel_habits.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/replicas/threads.h"
#include "openmm/support/error.h"
#include "openmm/support/run_on_threads.h"

#include <openmm/CustomIntegrator.h>
#include <openmm/LocalEnergyMinimizer.h>
#include <openmm/Platform.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>

using OpenMM::Context;

namespace fastnb {
namespace {

constexpr int LEAST_STEPS_FOR_THREADS = 10;
// Larger Systems take longer to run than to launch, and a joint kernel is a little slower.
constexpr int MOST_ATOMS_IN_CONVOY = 1500;

// OpenMM's own copy wakes the Context's threads, which takes long in a process that has thousands.
bool hasFinitePositions(Context &context) {
    if (StepPath *const path = stepPathOf(implOf(context)))
        return path->hasFinitePositions();
    std::vector<OpenMM::Vec3> positions;
    implOf(context).getPositions(positions);
    return std::all_of(positions.begin(), positions.end(),
                       [](const OpenMM::Vec3 &each) { return std::isfinite(each[0] + each[1] + each[2]); });
}

// OpenMM looks only now and then, and on some platforms never.
void checkPositions(Context &context) {
    if (!hasFinitePositions(context))
        throw OpenMM::OpenMMException("Particle coordinate is NaN");
}

void takeStep(Context &context) {
    if (context.getPlatform().getName() == "Reference") // a NaN can crash its neighbour search
        checkPositions(context);
    context.getIntegrator().step(1);
}

void launchQueuedSteps(Context &context) {
    if (StepPath *const path = stepPathOf(implOf(context)))
        path->launchQueuedSteps();
}

// One call's work on the members, and those that failed in it.
class Round {
public:
    explicit Round(const Members &members) : members(members) {}

    template <class Action> void attempt(size_t index, const Action &action) {
        try {
            if (members.stopped[index] == 0)
                action(*members.contexts[index]);
        } catch (const std::exception &error) {
            stop(index, error);
        }
    }

    void stop(size_t index, const std::exception &error) {
        if (std::exchange(members.stopped[index], 1) != 0)
            return;
        const std::lock_guard guard(mutex);
        failures[error.what()].insert(index);
    }

    template <class Action> void inTurn(const Action &action) {
        for (size_t index = 0; index < members.contexts.size(); index++)
            attempt(index, action);
    }

    // For those that have not stopped, once each has had an evaluation.
    size_t threads() {
        std::vector<Context *> running;
        inTurn([&](Context &context) { running.push_back(&context); });
        return running.empty() ? 1 : threadsFor(running);
    }

    void finish() {
        inTurn(launchQueuedSteps);
        inTurn(checkPositions);
        std::string message;
        for (const auto &[cause, failed] : failures) {
            message += message.empty() ? "" : "; ";
            message += members.noun + (failed.size() == 1 ? " " : "s ");
            for (const size_t index : failed)
                message += (index == *failed.begin() ? "" : ", ") + std::to_string(index);
            message += " stopped: " + cause;
        }
        if (!message.empty())
            throw Error(FASTNB_OPENMM, message);
    }

private:
    const Members &members;
    std::mutex mutex;
    std::map<std::string, std::set<size_t>> failures; // by cause
};

// Holds the process's lock while it lives, and lends it to the Context's evaluations.
class LentLock {
public:
    explicit LentLock(Context &context) : path(*stepPathOf(implOf(context))), lock(generator) {
        lock.hold(true);
        path.useLock(&lock);
    }
    LentLock(const LentLock &) = delete;
    LentLock &operator=(const LentLock &) = delete;
    ~LentLock() { path.useLock(nullptr); }

private:
    static inline std::mutex generator;
    StepPath &path;
    GeneratorLock lock;
};

bool mayDrawOnHost(Context &context) {
    const OpenMM::Integrator *const integrator = &context.getIntegrator();
    return (habitsOf(implOf(context)) & (CHANGES_BOX | CHANGES_VELOCITIES)) != 0 ||
           dynamic_cast<const OpenMM::CustomIntegrator *>(integrator) != nullptr ||
           dynamic_cast<const OpenMM::CompoundIntegrator *>(integrator) != nullptr;
}

void takeStepUnlocked(Context &context) {
    context.getIntegrator().step(1);
}

void takeStepLocked(Context &context) {
    const LentLock lock(context);
    context.getIntegrator().step(1);
}

// The steps of a member that draws on the host are often cut short, so that no two would have gathered the
// same.
std::vector<uint64_t> shapesOfSteps(const Members &members) {
    std::vector<uint64_t> shapes(members.contexts.size());
    for (size_t index = 0; index < shapes.size(); index++) {
        Context &context = *members.contexts[index];
        const StepPath *const path = stepPathOf(implOf(context));
        if (path != nullptr && members.stopped[index] == 0 && !mayDrawOnHost(context) &&
            context.getSystem().getNumParticles() <= MOST_ATOMS_IN_CONVOY)
            shapes[index] = path->shapeOfStep();
    }
    return shapes;
}

std::unique_ptr<Convoy> formConvoy(const Members &members, const std::vector<size_t> &indices) {
    std::vector<StepPath *> paths(indices.size());
    std::transform(indices.begin(), indices.end(), paths.begin(),
                   [&](size_t index) { return stepPathOf(implOf(*members.contexts[index])); });
    return paths.empty() ? nullptr : paths[0]->formConvoy(paths);
}

// If the convoy fails, the members outside it go on.
void stepShare(const Members &members, const Share &share, int steps, void (*step)(Context &), Round &round) {
    std::unique_ptr<Convoy> convoy = formConvoy(members, share.convoy);
    const auto stepEach = [&](const std::vector<size_t> &indices) {
        for (const size_t index : indices)
            round.attempt(index, step);
    };
    for (int done = 0; done <= steps; done++) {
        try {
            if (convoy)
                done < steps ? convoy->advance([&] { stepEach(share.convoy); }) : convoy->finish();
        } catch (const std::exception &error) {
            convoy.reset();
            for (const size_t index : share.convoy)
                round.stop(index, error);
        }
        if (done < steps)
            stepEach(share.loners);
    }
}

// The evaluation also settles who computes each force.
void prepareToMinimize(Context &context) {
    checkHasPositions(implOf(context));
    checkPositions(context);
}

} // namespace

void stepTogether(const Members &members, int steps) {
    Round round(members);
    // The first step compiles the kernels once for all, and settles who computes each force.
    if (steps > 0)
        round.inTurn(takeStep);
    const size_t threads = steps < LEAST_STEPS_FOR_THREADS ? 1 : round.threads();
    const std::vector<Context *> &all = members.contexts;
    // A lock that nobody needs would keep small Systems waiting for most of each step.
    const bool needsLock = threads > 1 && std::any_of(all.begin(), all.end(),
                                                      [](Context *each) { return mayDrawOnHost(*each); });
    const auto step = threads == 1 ? takeStep : needsLock ? takeStepLocked : takeStepUnlocked;
    const std::vector<Share> shares = divideAmongThreads(shapesOfSteps(members), threads);
    runOnThreads(shares.size(),
                 [&](size_t thread) { stepShare(members, shares[thread], steps - 1, step, round); });
    round.finish();
}

void minimizeTogether(const Members &members, double tolerance, int maxIterations) {
    Round round(members);
    round.inTurn(prepareToMinimize);
    const size_t threads = round.threads();
    const auto minimize = [&](Context &context) {
        // At a clash, OpenMM's minimizer makes a Context on the CPU, which no two threads may do at once.
        std::optional<LentLock> lock;
        if (threads > 1)
            lock.emplace(context);
        OpenMM::LocalEnergyMinimizer::minimize(context, tolerance, maxIterations);
    };
    std::atomic<size_t> next = 0; // since some take far longer than others
    runOnThreads(threads, [&](size_t /*thread*/) {
        for (size_t index = next++; index < members.contexts.size(); index = next++)
            round.attempt(index, minimize);
    });
    round.finish();
}

} // namespace fastnb
