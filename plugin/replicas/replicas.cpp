#include "replicas/replicas.h"

#include "openmm/compat/context_impl.h"
#include "openmm/dispatch/step_dispatch.h"
#include "openmm/support/error.h"
#include "replicas/integrator_copies.h"
#include "takeover/settings.h"

#include <algorithm>
#include <cmath>

using OpenMM::Context;

namespace fastnb {
namespace {

// Barostats, and all of the Reference platform, draw from one generator for the whole process. With turns of
// a fixed length, a caller can split a run at multiples of it and get the same draws. _replicas.py does.
constexpr int STEPS_IN_TURN = 10;

// OpenMM looks only now and then, and on some platforms never.
void checkPositions(Context &context) {
    std::vector<OpenMM::Vec3> positions;
    implOf(context).getPositions(positions);
    for (const OpenMM::Vec3 &position : positions)
        if (!std::isfinite(position[0] + position[1] + position[2]))
            throw OpenMM::OpenMMException("Particle coordinate is NaN");
}

void takeTurn(Context &context, int steps) {
    if (context.getPlatform().getName() != "Reference") {
        context.getIntegrator().step(steps);
        return;
    }
    for (int i = 0; i < steps; i++) { // a NaN can crash that platform's neighbour search
        checkPositions(context);
        context.getIntegrator().step(1);
    }
}

// The replicas that failed, by cause.
class Failures {
public:
    void add(int index, const std::string &cause) { indices[cause].push_back(index); }

    void throwIfAny() const {
        std::string message;
        for (const auto &[cause, failed] : indices) {
            message += message.empty() ? "" : "; ";
            message += failed.size() == 1 ? "replica " : "replicas ";
            for (const int index : failed)
                message += (index == failed.front() ? "" : ", ") + std::to_string(index);
            message += " stopped: " + cause;
        }
        if (!message.empty())
            throw Error(FASTNB_OPENMM, message);
    }

private:
    std::map<std::string, std::vector<int>> indices;
};

} // namespace

Replicas::Replica::Replica(std::unique_ptr<OpenMM::Integrator> copy) : integrator(std::move(copy)) {
    markAsReplica(*integrator, true);
}

Replicas::Replica::~Replica() {
    markAsReplica(*integrator, false);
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
        const Replica trial(copies.make(0));
        platform = &Context(system, *trial.integrator).getPlatform();
    }
    ownerSystem.addParticle(1);
    owner = std::make_unique<Context>(ownerSystem, ownerIntegrator, *platform, properties);

    for (int index = 0; index < count; index++) {
        try {
            auto replica = std::make_unique<Replica>(copies.make(index));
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

void Replicas::step(int steps, int *stopped) {
    if (steps < 0)
        throw Error(FASTNB_INVALID, "the number of steps is negative: " + std::to_string(steps));
    Failures failures;
    const auto inTurn = [&](const auto &action) {
        for (int index = 0; index < count(); index++) {
            try {
                if (stopped[index] == 0)
                    action(*replicas[index]->context);
            } catch (const std::exception &error) {
                stopped[index] = 1;
                failures.add(index, error.what());
            }
        }
    };
    for (int done = 0, length = 0; done < steps; done += length) {
        // A trial that opens a turn waits for little of its own, while the others' turns keep the device
        // busy.
        length = std::min(steps - done, STEPS_IN_TURN - done % STEPS_IN_TURN);
        inTurn([&](Context &context) {
            if (const int before = stepsBeforeTrial(implOf(context)).value_or(0); before > 0)
                length = std::min(length, before);
        });
        inTurn([&](Context &context) { takeTurn(context, length); });
    }
    inTurn(checkPositions);
    failures.throwIfAny();
}

} // namespace fastnb
