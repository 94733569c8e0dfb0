#include "openmm/analysis/explain.h"

#include "openmm/analysis/inner_contexts.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/dispatch/general_kernel.h"
#include "openmm/dispatch/pair_forces.h"

#include <openmm/Integrator.h>
#include <openmm/internal/CustomNonbondedForceImpl.h>

#include <cxxabi.h>

#include <cstdlib>

using OpenMM::ContextImpl;

namespace fastnb {
namespace {

constexpr const char *OURS = "fastnb", *STOCK = "openmm";
constexpr const char *NEEDS_LIST = ", and it needs OpenMM's neighbour list";

struct Verdict {
    std::string engine, reason, advice;
};

void append(std::string &list, const std::string &item) {
    if (list.find(item) == std::string::npos)
        list += (list.empty() ? "" : "; ") + item;
}

std::optional<Verdict> ofPairForce(ContextImpl &context, const RecordedForce &force) {
    if (force.dispatcher != nullptr) {
        Record record;
        force.dispatcher->describe(record);
        return {{record.texts["engine"], record.texts["reason"], force.dispatcher->assignment().advice}};
    }
    if (force.custom != nullptr) {
        const Assignment &assignment = force.custom->assignment();
        const GeneralKernel *const general = force.custom->general();
        return {{assignment.route == Route::Stock ? STOCK : OURS,
                 assignment.reason + (general != nullptr ? "; " + general->describe() : ""),
                 assignment.advice}};
    }
    if (force.isNonbonded() || dynamic_cast<OpenMM::CustomNonbondedForceImpl *>(&force.impl) != nullptr)
        return {{STOCK, absenceOfPlugin(context), "load it first, and use the CUDA or the OpenCL platform"}};
    return std::nullopt;
}

// Nothing for a force that neither is nor holds a pair force.
std::optional<Verdict> ofPairForces(ContextImpl &context, const RecordedForce &force) {
    const std::vector<ContextImpl *> contexts = innerContextsOf(force);
    if (contexts.empty())
        return ofPairForce(context, force);
    const ContextEngine *const engine = ContextEngine::find(context);
    const Assignment own =
        engine != nullptr ? engine->assignmentOf(force.address).value_or(Assignment()) : Assignment();
    if (own.route != Route::Stock)
        return std::nullopt; // its inner Context has no part in an evaluation
    // An ATMForce's second Context is like its first.
    const auto record = recordOf(*contexts[0]);
    Verdict all = {STOCK, "", ""};
    for (const RecordedForce &inner : record->forces)
        if (const auto verdict = ofPairForces(*contexts[0], inner)) {
            if (verdict->engine == OURS)
                all.engine = OURS;
            append(all.reason, "it holds " + inner.name + ", which runs on " + verdict->engine + " (" +
                                   verdict->reason + ")");
            append(all.advice, verdict->advice);
        }
    if (all.reason.empty())
        return std::nullopt;
    append(all.reason, own.reason);
    return all;
}

Verdict toVerdict(const Assignment &assignment, bool needsList) {
    return {assignment.route == Route::Stock ? STOCK : OURS,
            assignment.reason + (needsList ? NEEDS_LIST : ""), assignment.advice};
}

Assignment withoutPlugin(ContextImpl &context) {
    return {Route::Stock, absenceOfPlugin(context), ""};
}

Verdict ofOtherForce(ContextImpl &context, const RecordedForce &force) {
    const Assignment unknown = {Route::Stock, "fastnb has no kernel for this force", ""};
    const ContextEngine *const engine = ContextEngine::find(context);
    return toVerdict(engine != nullptr ? engine->assignmentOf(force.address).value_or(unknown)
                                       : withoutPlugin(context),
                     needsStockList(context, force.impl));
}

bool anyBuildsStockList(ContextImpl &context) {
    bool builds = buildsStockList(context);
    const auto record = recordOf(context);
    for (const RecordedForce &force : record->forces) {
        builds = builds || (force.isNonbonded() &&
                            (force.dispatcher == nullptr || force.dispatcher->ownKernelUsesStockList()));
        for (ContextImpl *const inner : innerContextsOf(force))
            builds = builds || anyBuildsStockList(*inner);
    }
    return builds;
}

std::string classNameOf(const OpenMM::Integrator &integrator) {
    const char *const mangled = typeid(integrator).name();
    const std::unique_ptr<char, decltype(&std::free)> plain(
        abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
    const std::string name = plain ? plain.get() : mangled;
    return name.substr(name.rfind(':') + 1);
}

// Such a force runs beside the others and leaves the step in one launch. Any other that stays with OpenMM has
// kernels of its own, or a neighbour list.
bool isCheapOnStock(OpenMM::ForceImpl &impl) {
    return (habitsOf(impl) & (IN_STOCK_BONDED | HAS_NO_TERMS)) != 0;
}

Record toRecord(const std::string &name, const Verdict &verdict, bool isCheap) {
    return {
        {{"name", name}, {"engine", verdict.engine}, {"reason", verdict.reason}, {"advice", verdict.advice}},
        {{"is_costly", verdict.engine == STOCK && !isCheap ? 1 : 0}}};
}

} // namespace

std::vector<Record> explain(OpenMM::Context &context) {
    ContextImpl &impl = implOf(context);
    const auto record = recordOf(impl);
    std::vector<Record> records;
    for (const RecordedForce &force : record->forces) {
        const std::optional<Verdict> ofPairs = ofPairForces(impl, force);
        records.push_back(
            toRecord(force.name, ofPairs ? *ofPairs : ofOtherForce(impl, force), isCheapOnStock(force.impl)));
        records.back().numbers["is_pair_force"] = ofPairs ? 1 : 0;
    }

    const OpenMM::Integrator &integrator = impl.getIntegrator();
    const ContextEngine *const engine = ContextEngine::find(impl);
    const Assignment assignment = engine != nullptr ? engine->assignmentOfIntegrator() : withoutPlugin(impl);
    records.push_back(
        toRecord(classNameOf(integrator), toVerdict(assignment, needsStockList(integrator)), false));
    records.back().numbers["builds_host_list"] = anyBuildsStockList(impl) ? 1 : 0;
    return records;
}

} // namespace fastnb
