#include "openmm/convert/accelerate.h"

#include "openmm/compat/nonbonded_lists.h"
#include "openmm/convert/pairs/absorb_pairs.h"
#include "openmm/force/accelerated_system.h"
#include "openmm/force/additions.h"
#include "openmm/force/custom_terms.h"
#include "openmm/support/forces_of.h"

#include <openmm/ATMForce.h>
#include <openmm/CustomCVForce.h>

#include <algorithm>
#include <set>
#include <typeinfo>

using OpenMM::CustomNonbondedForce;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

// `index` is that of the force in the System, or of the one that holds it.
void convert(OpenMM::Force &force, int index, std::vector<Record> &records) {
    const auto note = [&](bool isConverted, const char *reason) {
        records.push_back(
            {{{"name", force.getName()}, {"reason", reason}},
             {{"index", index}, {"new_index", index}, {"converted", isConverted}, {"absorbed", 0}}});
    };
    if (typeid(force) == typeid(NonbondedForce)) {
        note(true, "it is now a FastNonbondedForce");
        FastNonbondedForce::convert(static_cast<NonbondedForce &>(force));
    } else if (typeid(force) == typeid(FastNonbondedForce)) {
        note(false, "it is a FastNonbondedForce already");
    } else if (dynamic_cast<NonbondedForce *>(&force) != nullptr) {
        note(false, "it is another subclass of NonbondedForce");
    } else if (dynamic_cast<CustomNonbondedForce *>(&force) != nullptr) {
        note(false, "a Custom force needs no conversion; explain(context) says who computes it");
    } else if (auto *const variables = dynamic_cast<OpenMM::CustomCVForce *>(&force)) {
        for (int i = 0; i < variables->getNumCollectiveVariables(); i++)
            convert(variables->getCollectiveVariable(i), index, records);
    } else if (auto *const transfer = dynamic_cast<OpenMM::ATMForce *>(&force)) {
        for (int i = 0; i < transfer->getNumForces(); i++)
            convert(transfer->getForce(i), index, records);
    }
}

// As an alchemical factory builds them: on a set of particles whose epsilon it has taken away.
bool holdsSoftCores(const CustomNonbondedForce &custom, const NonbondedForce &force) {
    const auto lacksEpsilon = [&](int particle) {
        return particle >= 0 && particle < force.getNumParticles() &&
               particleRowsOf(force)[particle].epsilon == 0;
    };
    std::set<int> sets[2];
    for (int i = 0; i < custom.getNumInteractionGroups() && custom.getNumGlobalParameters() > 0; i++) {
        custom.getInteractionGroupParameters(i, sets[0], sets[1]);
        for (const std::set<int> &members : sets)
            if (!members.empty() && std::all_of(members.begin(), members.end(), lacksEpsilon))
                return true;
    }
    return false;
}

// A force that already has settings for its Lennard-Jones terms got them for its own terms.
void findCustomTerms(FastNonbondedForce &force, const OpenMM::System &system) {
    if (additionsOf(force).hasTermsInCustomForce || findLennardJonesSetting(force) != nullptr)
        return;
    const auto holdsTerms = [&](const CustomNonbondedForce *custom) {
        return holdsSoftCores(*custom, force) ||
               recognizeAbsorbable(*custom, force, {ANY_CLASS_COUNT, BRIEF});
    };
    const auto customs = forcesOf<CustomNonbondedForce>(system);
    if (std::none_of(customs.begin(), customs.end(), holdsTerms))
        return;
    Additions &added = editAdditions(force);
    added.hasTermsInCustomForce = true;
    added.refusesFactory = !hasFactoryForce(system);
}

} // namespace

std::vector<Record> accelerate(OpenMM::System &system) {
    std::vector<Record> records;
    for (int i = 0; i < system.getNumForces(); i++) {
        convert(system.getForce(i), i, records);
        if (auto *const fast = dynamic_cast<FastNonbondedForce *>(&system.getForce(i)))
            findCustomTerms(*fast, system);
    }
    if (!isAccelerated(system))
        setAccelerationMark(system);
    return records;
}

} // namespace fastnb
