#include "openmm/analysis/describe.h"

#include "openmm/compat/inner_contexts.h"
#include "openmm/dispatch/context_record.h"

#include <openmm/internal/CustomCVForceImpl.h>
#include <openmm/internal/NonbondedForceImpl.h>

#include <algorithm>

using OpenMM::ContextImpl;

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
    std::string name;
    const Dispatcher *dispatcher;
};

void collect(const RecordedForce &force, int index, std::vector<Found> &found) {
    if (dynamic_cast<OpenMM::NonbondedForceImpl *>(&force.impl) != nullptr)
        found.push_back({index, force.name, force.dispatcher});
    for (ContextImpl *const inner : innerContexts(force.impl)) {
        const auto record = recordOf(*inner);
        for (const RecordedForce &innerForce : record->forces)
            collect(innerForce, index, found);
    }
}

std::vector<Found> findForces(ContextImpl &context) {
    std::vector<Found> found;
    const auto record = recordOf(context);
    for (size_t index = 0; index < record->forces.size(); index++)
        collect(record->forces[index], int(index), found);
    return found;
}

} // namespace

std::vector<Record> describe(OpenMM::Context &context) {
    std::vector<Record> records;
    for (const Found &found : findForces(implOf(context))) {
        Record &record = records.emplace_back();
        record.numbers["index"] = found.index;
        record.texts["name"] = found.name;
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
