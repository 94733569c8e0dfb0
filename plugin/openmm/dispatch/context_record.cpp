#include "openmm/dispatch/context_record.h"

#include "openmm/compat/force_name.h"
#include "openmm/compat/kernel_habits.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/dispatch/pair_forces.h"
#include "openmm/support/error.h"

#include <openmm/CustomBondForce.h>
#include <openmm/System.h>

using OpenMM::ContextImpl;
using OpenMM::Force;
using OpenMM::System;

namespace fastnb {
namespace {

[[noreturn]] void refuseEdit(const std::string &edit) {
    throw Error(FASTNB_INVALID, edit + " since the Context was made; reinitialize it");
}

bool holds(const System &system, const Force *address) {
    for (int i = 0; i < system.getNumForces(); i++)
        if (&system.getForce(i) == address)
            return true;
    return false;
}

bool isLast(const OpenMM::ForceImpl &impl) {
    return dynamic_cast<const LastImpl *>(&impl) != nullptr;
}

ContextRecord recordNames(ContextImpl &context) {
    ContextRecord record;
    record.particleCount = context.getSystem().getNumParticles();
    for (OpenMM::ForceImpl *const impl : context.getForceImpls()) {
        if (isLast(*impl))
            continue;
        const Force &force = impl->getOwner();
        const auto *const nonbonded = dynamic_cast<const OpenMM::NonbondedForce *>(&force);
        record.forces.push_back({*impl, &force, typeid(force), nameOf(force),
                                 (habitsOf(*impl) & READS_OWNER) != 0,
                                 nonbonded == nullptr ? nullptr : findDispatcher(context, *nonbonded),
                                 findCustomDispatcher(context, &force)});
    }
    return record;
}

// It only declares parameters, or keeps a force group in use.
bool isPlaceholder(const Force &force) {
    const auto *const bonds = dynamic_cast<const OpenMM::CustomBondForce *>(&force);
    return bonds != nullptr && bonds->getNumBonds() == 0;
}

bool isPeriodic(const System &system) try {
    return system.usesPeriodicBoundaryConditions();
} catch (const OpenMM::OpenMMException &) { // none is, and one does not say
    return false;
}

void recordParticles(const ContextImpl &context, ContextRecord &record) {
    const System &system = context.getSystem();
    for (int atom = 0; atom < record.particleCount; atom++)
        if (system.isVirtualSite(atom))
            record.virtualSites.emplace_back(atom, &system.getVirtualSite(atom));
    record.isPeriodic = isPeriodic(system);
    if (!record.isPeriodic)
        return;
    record.masses.resize(record.particleCount);
    record.molecules.resize(record.particleCount);
    const std::vector<std::vector<int>> &members = context.getMolecules();
    for (size_t molecule = 0; molecule < members.size(); molecule++)
        for (const int atom : members[molecule]) {
            record.molecules[atom] = int(molecule);
            record.masses[atom] = system.getParticleMass(atom);
        }
}

// Null for a Context that was made without the plugin.
const ContextEngine *completeEngineOf(const ContextImpl &context) {
    const ContextEngine *const engine = ContextEngine::find(context);
    if (engine != nullptr && !engine->record)
        throw Error(FASTNB_INVALID, "this Context is only partly built, because reinitialize failed; "
                                    "remove the cause, and reinitialize it again");
    return engine;
}

} // namespace

void ContextRecord::checkCanEvaluate(const System &system) const {
    if (system.getNumParticles() != particleCount)
        refuseEdit("particles have been added to the System");
    // A new force may have the address of a deleted one.
    for (const RecordedForce &force : forces)
        if (force.readsOwner && !(holds(system, force.address) && force.type == typeid(*force.address)))
            refuseEdit("the force '" + force.name + "' has been removed from the System");
}

std::shared_ptr<const ContextRecord> completeRecordOf(ContextImpl &context) {
    const auto record = std::make_shared<ContextRecord>(recordNames(context));
    record->isComplete = true;
    recordParticles(context, *record);
    for (RecordedForce &force : record->forces) {
        force.groups = forceGroupsOf(*force.address);
        force.parameters.emplace();
        if (!isPlaceholder(*force.address))
            for (const auto &[name, value] : force.impl.getDefaultParameters())
                force.parameters->insert(name);
        if (record->isPeriodic)
            force.reach = reachOf(*force.address, record->molecules);
    }
    return record;
}

void checkForcesAreReady(ContextImpl &context) {
    completeEngineOf(context);
}

std::shared_ptr<const ContextRecord> recordOf(ContextImpl &context) {
    if (const ContextEngine *const engine = completeEngineOf(context))
        return engine->record;
    for (const OpenMM::ForceImpl *const impl : context.getForceImpls())
        if (!holds(context.getSystem(), &impl->getOwner()))
            refuseEdit("a force has been removed from the System");
    return std::make_shared<ContextRecord>(recordNames(context));
}

std::string absenceOfPlugin(ContextImpl &context) {
    return "the plugin was not installed on the " + context.getPlatform().getName() + " platform";
}

const Dispatcher &findAnalyzer(ContextImpl &context, const RecordedForce &force) {
    if (force.dispatcher != nullptr && force.dispatcher->canAnalyze())
        return *force.dispatcher;
    const std::string cause =
        force.dispatcher != nullptr
            ? "it runs on OpenMM's own kernel; call enable or accelerate before the Context is made"
            : absenceOfPlugin(context);
    throw Error(FASTNB_UNSUPPORTED,
                "the force '" + force.name + "' has no virial or energy terms, as " + cause);
}

void prepareAnalysis(ContextImpl &context, const ContextRecord &record) {
    record.checkCanEvaluate(context.getSystem());
    // The Reference platform reads their definitions each time.
    const System &system = context.getSystem();
    for (const auto &[atom, site] : record.virtualSites)
        if (!system.isVirtualSite(atom) || &system.getVirtualSite(atom) != site)
            refuseEdit("the virtual site " + std::to_string(atom) + " has been replaced");
    checkHasPositions(context);
    context.computeVirtualSites();
}

} // namespace fastnb
