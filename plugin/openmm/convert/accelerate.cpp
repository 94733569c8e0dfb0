#include "openmm/convert/accelerate.h"

#include "openmm/convert/absorption.h"
#include "openmm/convert/force_list.h"
#include "openmm/convert/provenance.h"
#include "openmm/force/additions.h"
#include "openmm/force/later_edits.h"

#include <openmm/ATMForce.h>
#include <openmm/CustomCVForce.h>
#include <openmm/CustomNonbondedForce.h>

#include <typeinfo>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

enum class Outcome { Left, Converted, Absorbed };

struct Place {
    int before, after; // in the System; the latter is -1 for a force that is dropped
};

struct Plan {
    std::vector<Record> records;
    std::vector<NonbondedForce *> conversions;

    void note(Place place, const OpenMM::Force &force, Outcome outcome, const std::string &reason) {
        records.push_back({{{"name", force.getName()}, {"reason", reason}},
                           {{"index", place.before},
                            {"converted", outcome == Outcome::Converted},
                            {"absorbed", outcome == Outcome::Absorbed}}});
        if (place.after >= 0)
            records.back().numbers["new_index"] = place.after;
    }

    void add(Place place, OpenMM::Force &force) {
        if (typeid(force) == typeid(NonbondedForce)) {
            note(place, force, Outcome::Converted, "it is now a FastNonbondedForce");
            conversions.push_back(static_cast<NonbondedForce *>(&force));
        } else if (typeid(force) == typeid(FastNonbondedForce)) {
            note(place, force, Outcome::Left, "it is a FastNonbondedForce already");
        } else if (dynamic_cast<NonbondedForce *>(&force) != nullptr) {
            note(place, force, Outcome::Left, "it is another subclass of NonbondedForce");
        } else if (typeid(force) == typeid(OpenMM::CustomNonbondedForce)) {
            note(place, force, Outcome::Left, "it is inside another force");
        } else if (dynamic_cast<OpenMM::CustomNonbondedForce *>(&force) != nullptr) {
            note(place, force, Outcome::Left, "it is a subclass of CustomNonbondedForce");
        } else if (auto *const variables = dynamic_cast<OpenMM::CustomCVForce *>(&force)) {
            for (int i = 0; i < variables->getNumCollectiveVariables(); i++)
                add(place, variables->getCollectiveVariable(i));
        } else if (auto *const transfer = dynamic_cast<OpenMM::ATMForce *>(&force)) {
            for (int i = 0; i < transfer->getNumForces(); i++)
                add(place, transfer->getForce(i));
        }
    }
};

Plan planConversions(OpenMM::System &system, const Absorption &absorption) {
    std::vector<int> newIndices, hostIndices;
    int count = 0;
    for (const Verdict &verdict : absorption.verdicts)
        newIndices.push_back(verdict.isAbsorbed ? -1 : count++);
    for (const Host &host : absorption.hosts)
        hostIndices.push_back(host.original == nullptr ? count++ : newIndices[host.index]);

    Plan plan;
    for (int i = 0; i < system.getNumForces(); i++) {
        const Verdict &verdict = absorption.verdicts[i];
        const Place place{i, verdict.host < 0 ? newIndices[i] : hostIndices[verdict.host]};
        if (verdict.reason.empty())
            plan.add(place, system.getForce(i));
        else
            plan.note(place, system.getForce(i), verdict.isAbsorbed ? Outcome::Absorbed : Outcome::Left,
                      verdict.reason);
    }
    return plan;
}

ForceListChange planForceList(OpenMM::System &system, Absorption &absorption) {
    Departures departures(system.getNumForces());
    for (int i = 0; i < system.getNumForces(); i++)
        if (absorption.verdicts[i].isAbsorbed)
            departures[i] =
                std::make_shared<RetiredForce>(RetiredForce{&system, &system.getForce(i), nullptr});
    noteAbsorbedTerms(system, departures, absorption);
    std::vector<std::unique_ptr<OpenMM::Force>> added;
    for (Host &host : absorption.hosts)
        if (host.original == nullptr)
            added.push_back(std::move(host.draft));
    for (auto &[group, marker] : absorption.groupMarkers)
        added.push_back(std::move(marker));
    return {system, departures, std::move(added)};
}

// Makes `to` compute what `from` does, which began as a copy of it and is left empty.
void moveContents(FastNonbondedForce &from, FastNonbondedForce &to) {
    Additions additions = std::move(editAdditions(from));
    editAdditions(to) = std::move(additions);
    static_cast<NonbondedForce &>(to) = std::move(static_cast<NonbondedForce &>(from));
}

} // namespace

std::vector<Record> accelerate(OpenMM::System &system) {
    // Whatever can fail comes before the first change.
    for (int i = 0; i < system.getNumForces(); i++)
        if (const auto *const force = dynamic_cast<const NonbondedForce *>(&system.getForce(i)))
            checkLaterEdits(*force, system);
    Absorption absorption = planAbsorption(system);
    Plan plan = planConversions(system, absorption);
    ForceListChange change = planForceList(system, absorption);

    for (NonbondedForce *const force : plan.conversions)
        FastNonbondedForce::convert(*force);
    for (const Host &host : absorption.hosts)
        if (host.original != nullptr && host.isChanged)
            moveContents(*host.draft, static_cast<FastNonbondedForce &>(system.getForce(host.index)));
    change.commit();
    return std::move(plan.records);
}

} // namespace fastnb
