#include "openmm/analysis/describe.h"

#include "openmm/analysis/inner_contexts.h"

using OpenMM::ContextImpl;

namespace fastnb {
namespace {

struct Found {
    int index; // in the outermost System, of the force or of the one that holds it
    std::string name;
    const Dispatcher *dispatcher;
};

void collect(const RecordedForce &force, int index, std::vector<Found> &found) {
    if (force.isNonbonded())
        found.push_back({index, force.name, force.dispatcher});
    for (ContextImpl *const inner : innerContextsOf(force)) {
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
            record.texts["reason"] = absenceOfPlugin(implOf(context));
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
