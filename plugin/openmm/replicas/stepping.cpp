#include "openmm/replicas/stepping.h"

#include "openmm/compat/context_impl.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/replicas/threads.h"
#include "openmm/support/error.h"
#include "openmm/support/run_on_threads.h"

#include <openmm/Integrator.h>
#include <openmm/Platform.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

using OpenMM::Context;

namespace fastnb {
namespace {

constexpr int LEAST_STEPS_FOR_THREADS = 10;

// OpenMM looks only now and then, and on some platforms never.
void checkPositions(Context &context) {
    std::vector<OpenMM::Vec3> positions;
    implOf(context).getPositions(positions);
    for (const OpenMM::Vec3 &position : positions)
        if (!std::isfinite(position[0] + position[1] + position[2]))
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

// The replicas that failed, by cause.
class Failures {
public:
    void add(int index, const std::string &cause) {
        const std::lock_guard guard(mutex);
        indices[cause].insert(index);
    }

    void throwIfAny() const {
        std::string message;
        for (const auto &[cause, failed] : indices) {
            message += message.empty() ? "" : "; ";
            message += failed.size() == 1 ? "replica " : "replicas ";
            for (const int index : failed)
                message += (index == *failed.begin() ? "" : ", ") + std::to_string(index);
            message += " stopped: " + cause;
        }
        if (!message.empty())
            throw Error(FASTNB_OPENMM, message);
    }

private:
    std::mutex mutex;
    std::map<std::string, std::set<int>> indices;
};

// The Contexts that one thread advances: every `stride`th from `first`.
struct Share {
    const std::vector<Context *> &contexts;
    int *stopped;
    Failures &failures;
    size_t first = 0, stride = 1;

    template <class Action> void inTurn(const Action &action) const {
        for (size_t index = first; index < contexts.size(); index += stride) {
            try {
                if (stopped[index] == 0)
                    action(*contexts[index]);
            } catch (const std::exception &error) {
                stopped[index] = 1;
                failures.add(int(index), error.what());
            }
        }
    }

    template <class Step> void advance(int steps, const Step &step) const {
        for (int done = 0; done < steps; done++)
            inTurn(step);
    }
};

// Lends the lock to a Context's evaluations while it lives.
class LentLock {
public:
    LentLock(StepPath &path, std::mutex &generator) : path(path), lock(generator) {
        lock.hold(true);
        path.useLock(&lock);
    }
    LentLock(const LentLock &) = delete;
    LentLock &operator=(const LentLock &) = delete;
    ~LentLock() { path.useLock(nullptr); }

private:
    StepPath &path;
    GeneratorLock lock;
};

void takeStepBesideOthers(Context &context) {
    static std::mutex generator;
    StepPath &path = *stepPathOf(implOf(context));
    const LentLock lock(path, generator);
    context.getIntegrator().step(1);
}

} // namespace

void stepTogether(const std::vector<Context *> &contexts, int steps, int *stopped) {
    Failures failures;
    const Share all = {contexts, stopped, failures};
    // The first step compiles the kernels once for all, and settles who computes each force.
    all.advance(std::min(steps, 1), takeStep);
    if (const size_t threads = steps < LEAST_STEPS_FOR_THREADS ? 1 : threadsFor(contexts); threads == 1) {
        all.advance(steps - 1, takeStep);
    } else {
        runOnThreads(threads, [&](size_t first) {
            Share{contexts, stopped, failures, first, threads}.advance(steps - 1, takeStepBesideOthers);
        });
    }
    all.inTurn(launchQueuedSteps);
    all.inTurn(checkPositions);
    failures.throwIfAny();
}

} // namespace fastnb
