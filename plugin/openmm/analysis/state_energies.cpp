#include "openmm/analysis/state_energies.h"

#include "openmm/dispatch/dispatch.h"
#include "openmm/support/error.h"

#include <openmm/CustomBondForce.h>
#include <openmm/internal/ForceImpl.h>

#include <algorithm>
#include <cmath>
#include <map>

using OpenMM::ContextImpl;

namespace fastnb {
namespace {

void checkStates(const ContextImpl &context, const StateTable &states) {
    const std::vector<std::string> &names = states.names;
    for (const std::string &name : names) {
        if (context.getParameters().count(name) == 0)
            throw Error(FASTNB_INVALID, "the Context has no parameter '" + name + "'");
        if (std::count(names.begin(), names.end(), name) > 1)
            throw Error(FASTNB_INVALID, "the parameter '" + name + "' is named twice");
    }
    for (size_t i = 0; i < states.count * names.size(); i++)
        if (!std::isfinite(states.values[i]))
            throw Error(FASTNB_INVALID, "the parameter '" + names[i % names.size()] +
                                            "' is not finite in state " + std::to_string(i / names.size()));
}

// Who depends on the states.
struct Cast {
    std::vector<const Dispatcher *> scanners;
    unsigned otherGroups = 0;         // of the other forces that do
    std::vector<size_t> otherColumns; // of the parameters that those have
};

// As accelerate leaves in a group whose terms it has absorbed.
bool isPlaceholder(const OpenMM::Force &force) {
    const auto *const bonds = dynamic_cast<const OpenMM::CustomBondForce *>(&force);
    return bonds != nullptr && bonds->getNumBonds() == 0;
}

Cast findCast(ContextImpl &context, const std::vector<std::string> &names, int groups) {
    Cast cast;
    for (OpenMM::ForceImpl *const impl : context.getForceImpls()) {
        const OpenMM::Force &force = impl->getOwner();
        const auto *const nonbonded = dynamic_cast<const OpenMM::NonbondedForce *>(&force);
        const Dispatcher *const dispatcher =
            nonbonded == nullptr ? nullptr : findDispatcher(context, *nonbonded);
        if (dispatcher != nullptr && dispatcher->canAnalyze()) {
            cast.scanners.push_back(dispatcher);
        } else if (!isPlaceholder(force)) {
            const std::map<std::string, double> own = impl->getDefaultParameters();
            for (size_t column = 0; column < names.size(); column++)
                if (own.count(names[column]) > 0 && (forceGroupsOf(force) & groups) != 0) {
                    cast.otherGroups |= forceGroupsOf(force) & groups;
                    cast.otherColumns.push_back(column);
                }
        }
    }
    return cast;
}

// Evaluates the other forces alone, once for each distinct set of their parameters' values.
class OtherForces {
public:
    OtherForces(ContextImpl &context, const Cast &cast, const StateTable &states)
        : context(context), cast(cast), states(states) {
        for (const size_t column : cast.otherColumns)
            present.push_back(context.getParameter(states.names[column]));
        for (const Dispatcher *const evaluator : cast.scanners)
            evaluator->setMuted(true);
    }
    OtherForces(const OtherForces &) = delete;
    OtherForces &operator=(const OtherForces &) = delete;

    ~OtherForces() {
        set(present);
        for (const Dispatcher *const evaluator : cast.scanners)
            evaluator->setMuted(false);
    }

    double difference(size_t state) {
        std::vector<double> values;
        values.reserve(present.size());
        for (const size_t column : cast.otherColumns)
            values.push_back(states.values[state * states.names.size() + column]);
        return values == present ? 0 : energyAt(values) - energyAt(present);
    }

private:
    void set(const std::vector<double> &values) {
        for (size_t i = 0; i < values.size(); i++)
            context.setParameter(states.names[cast.otherColumns[i]], values[i]);
    }

    double energyAt(const std::vector<double> &values) {
        if (known.count(values) == 0) {
            set(values);
            const double energy = context.calcForcesAndEnergy(false, true, int(cast.otherGroups));
            known[values] = energy;
        }
        return known[values];
    }

    ContextImpl &context;
    const Cast &cast;
    const StateTable &states;
    std::vector<double> present;
    std::map<std::vector<double>, double> known;
};

} // namespace

std::vector<double> computeStateEnergies(OpenMM::Context &context, const std::vector<std::string> &names,
                                         const double *values, int count, int groups) {
    if (count < 0)
        throw Error(FASTNB_INVALID, "the number of states is negative: " + std::to_string(count));
    ContextImpl &impl = implOf(context);
    const StateTable states = {names, values, size_t(count)};
    checkStates(impl, states);
    const Cast cast = findCast(impl, names, groups);

    impl.systemChanged(); // tells the integrator that the forces which it may have kept are gone
    std::vector<double> energies(states.count, impl.calcForcesAndEnergy(false, true, groups));
    for (const Dispatcher *const evaluator : cast.scanners) {
        const std::vector<double> differences = evaluator->energyDifferences(groups, states);
        std::transform(energies.begin(), energies.end(), differences.begin(), energies.begin(), std::plus());
    }
    OtherForces others(impl, cast, states);
    for (size_t state = 0; state < states.count; state++)
        energies[state] += others.difference(state);
    return energies;
}

} // namespace fastnb
