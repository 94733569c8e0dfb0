#include "openmm/analysis/describe.h"

#include "openmm/compat/inner_contexts.h"
#include "openmm/dispatch/dispatch.h"

#include <openmm/internal/CustomCVForceImpl.h>

#include <algorithm>

using OpenMM::ContextImpl;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

std::vector<ContextImpl *> innerContexts(OpenMM::ForceImpl &impl) {
    if (auto *const variables = dynamic_cast<OpenMM::CustomCVForceImpl *>(&impl))
        return {&implOf(variables->getInnerContext())};
    std::vector<ContextImpl *> contexts;
    if (const auto *const transfer = dynamic_cast<OpenMM::ATMForceImpl *>(&impl)) {
        const auto isNewAndInner = [&](const Dispatcher &dispatcher) {
            return isInside(dispatcher.context, *transfer) &&
                   std::count(contexts.begin(), contexts.end(), &dispatcher.context) == 0;
        };
        while (const Dispatcher *const dispatcher = findDispatcher(isNewAndInner))
            contexts.push_back(&dispatcher->context);
        std::sort(contexts.begin(), contexts.end(), isEarlierState);
    }
    return contexts;
}

struct Found {
    int index; // in the outermost System, of the force or of the one that holds it
    const NonbondedForce &force;
    const Dispatcher *dispatcher;
};

void collect(ContextImpl &context, OpenMM::ForceImpl &impl, int index, std::vector<Found> &found) {
    if (const auto *const force = dynamic_cast<const NonbondedForce *>(&impl.getOwner()))
        found.push_back({index, *force, findDispatcher(context, *force)});
    for (ContextImpl *const inner : innerContexts(impl))
        for (OpenMM::ForceImpl *const innerImpl : inner->getForceImpls())
            collect(*inner, *innerImpl, index, found);
}

std::vector<Found> findForces(ContextImpl &context) {
    std::vector<Found> found;
    int index = 0;
    for (OpenMM::ForceImpl *const impl : context.getForceImpls())
        collect(context, *impl, index++, found);
    return found;
}

} // namespace

std::vector<Record> describe(OpenMM::Context &context) {
    std::vector<Record> records;
    for (const Found &found : findForces(implOf(context))) {
        Record &record = records.emplace_back();
        record.numbers["index"] = found.index;
        record.texts["name"] = found.force.getName();
        if (found.dispatcher != nullptr) {
            found.dispatcher->describe(record);
        } else {
            record.texts["engine"] = "openmm";
            record.texts["reason"] =
                "the plugin was not installed on the " + context.getPlatform().getName() + " platform";
        }
    }
    return records;
}

void timeStages(OpenMM::Context &context, bool on) {
    for (const Found &found : findForces(implOf(context)))
        if (found.dispatcher != nullptr)
            found.dispatcher->timeStages(on);
}

} // namespace fastnb
