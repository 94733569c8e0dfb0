// A Context's System as it was when the Context was made. People edit a System and reinitialize later, and
// removeForce deletes the Force, so a query reads this and never the System.
#pragma once

#include "openmm/dispatch/custom_dispatch.h"
#include "openmm/dispatch/dispatch.h"
#include "openmm/dispatch/reach.h"

#include <openmm/internal/NonbondedForceImpl.h>

#include <optional>
#include <set>
#include <typeindex>

namespace fastnb {

struct RecordedForce {
    OpenMM::ForceImpl &impl;
    const OpenMM::Force *address; // which may have been deleted
    std::type_index type;
    std::string name;
    bool readsOwner;
    // Of a NonbondedForce and of a CustomNonbondedForce, where the plugin is installed.
    const Dispatcher *dispatcher;
    const CustomDispatcher *custom;
    unsigned groups = ALL_GROUPS;                                   // a mask
    std::optional<std::set<std::string>> parameters = std::nullopt; // that its energy may depend on
    Reach reach = {};

    bool isNonbonded() const { return dynamic_cast<OpenMM::NonbondedForceImpl *>(&impl) != nullptr; }
    bool mayDependOn(const std::string &parameter) const {
        return !parameters || parameters->count(parameter) > 0;
    }
    // Call checkCanEvaluate first. Some of OpenMM's forces follow a later change of their group.
    unsigned presentGroups() const { return groups | (readsOwner ? forceGroupsOf(*address) : 0); }
};

struct ContextRecord {
    // Throws if an edit of the System would make OpenMM read what is not there.
    void checkCanEvaluate(const OpenMM::System &system) const;

    std::vector<RecordedForce> forces;
    int particleCount = 0;
    // A Context that was made without the plugin has a record of names alone.
    bool isComplete = false;
    bool isPeriodic = false;
    std::vector<std::pair<int, const OpenMM::VirtualSite *>> virtualSites;
    // Of each atom, if it is periodic.
    std::vector<double> masses;
    std::vector<int> molecules;
};

// For the engine, once all forces are initialized.
std::shared_ptr<const ContextRecord> completeRecordOf(OpenMM::ContextImpl &context);

// Throws if a reinitialize has failed before all the forces were ready. OpenMM keeps such a Context.
void checkForcesAreReady(OpenMM::ContextImpl &context);

// Throws as checkForcesAreReady does.
std::shared_ptr<const ContextRecord> recordOf(OpenMM::ContextImpl &context);

// The reason why a pair force has no dispatcher.
std::string absenceOfPlugin(OpenMM::ContextImpl &context);

// The force's dispatcher. Throws unless it can analyze.
const Dispatcher &findAnalyzer(OpenMM::ContextImpl &context, const RecordedForce &force);
// Throws unless the Context can be evaluated, and brings its virtual sites up to date.
void prepareAnalysis(OpenMM::ContextImpl &context, const ContextRecord &record);

} // namespace fastnb
