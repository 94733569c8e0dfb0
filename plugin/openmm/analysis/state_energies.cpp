#include "openmm/analysis/state_energies.h"

#include "openmm/compat/kernel_habits.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/dispatch/context_record.h"
#include "openmm/support/error.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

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

using Row = std::vector<double>;

// Sets parameters of a Context, and puts them back in the end.
class TemporaryParameters {
public:
    TemporaryParameters(ContextImpl &context, const std::vector<std::string> &names)
        : context(context), names(names) {
        for (const std::string &name : names)
            original.push_back(context.getParameter(name));
        present = original;
    }
    TemporaryParameters(const TemporaryParameters &) = delete;
    TemporaryParameters &operator=(const TemporaryParameters &) = delete;
    ~TemporaryParameters() { moveTo(original); }

    const Row &values() const { return present; }

    void moveTo(const Row &row) {
        for (size_t i = 0; i < row.size(); i++)
            if (present[i] != row[i])
                context.setParameter(names[i], present[i] = row[i]);
    }

private:
    ContextImpl &context;
    const std::vector<std::string> &names;
    Row original, present;
};

// Who depends on the states. A scanner gives all states' energies at once.
struct DependentForces {
    std::vector<const Dispatcher *> scanners;
    std::vector<const CustomDispatcher *> customScanners;
    std::vector<const CustomDispatcher *> mutedCustoms; // those, and the ones that don't depend
    unsigned otherGroups = 0;                           // of the other forces that do
    std::set<size_t> otherColumns;                      // of the parameters that those have
    bool othersAreBonded = true;                        // all their terms are in OpenMM's bonded kernel
};

DependentForces findDependentForces(const ContextRecord &record, const std::vector<std::string> &names,
                                    int groups) {
    DependentForces dependent;
    for (const RecordedForce &force : record.forces) {
        const unsigned ownGroups = force.presentGroups() & groups;
        std::set<size_t> columns;
        for (size_t column = 0; column < names.size() && ownGroups != 0; column++)
            if (force.mayDependOn(names[column]))
                columns.insert(column);
        GeneralKernel *const general = force.custom == nullptr ? nullptr : force.custom->general();
        if (force.dispatcher != nullptr && force.dispatcher->canAnalyze()) {
            dependent.scanners.push_back(force.dispatcher);
        } else if (general != nullptr && (columns.empty() || general->canScanStates())) {
            dependent.mutedCustoms.push_back(force.custom);
            if (!columns.empty())
                dependent.customScanners.push_back(force.custom);
        } else if (!columns.empty()) {
            dependent.otherGroups |= ownGroups;
            dependent.otherColumns.merge(columns);
            dependent.othersAreBonded &= (habitsOf(force.impl) & (IN_STOCK_BONDED | HAS_NO_TERMS)) != 0;
        }
    }
    return dependent;
}

// Leaves out of evaluations what this engine computes, but for the other forces.
class Muting {
public:
    explicit Muting(const DependentForces &dependent) : dependent(dependent) { set(true); }
    Muting(const Muting &) = delete;
    Muting &operator=(const Muting &) = delete;
    ~Muting() { set(false); }

private:
    void set(bool muted) const {
        for (const Dispatcher *const scanner : dependent.scanners)
            scanner->setMuted(muted);
        for (const CustomDispatcher *const custom : dependent.mutedCustoms)
            custom->setMuted(muted);
    }

    const DependentForces &dependent;
};

// Whether a state's energy, found as the base state's plus a difference, may have lost digits that its own
// evaluation keeps. That is so where the base has a clash that the state lacks. A repulsive one shows as a
// fall, even where the total is far larger; an attractive one shows only in the total's size.
bool cancels(double base, double energy) {
    constexpr double HARMLESS = 500; // kJ/mol, which single precision knows to a thousandth
    const double size = std::abs(energy);
    return !std::isfinite(energy) || base - energy > HARMLESS + size / 100 ||
           std::abs(base) > HARMLESS + 4 * size;
}

// One whole evaluation at a base state, and the others as differences from it.
class Scan {
public:
    Scan(ContextImpl &context, const DependentForces &dependent, const StateTable &states, int groups)
        : context(context), dependent(dependent), states(states), groups(groups),
          parameters(context, states.names), energies(states.count), open(states.count) {
        std::iota(open.begin(), open.end(), 0);
    }

    // The first base is the Context's own state. The states that cancel get the lowest of them as theirs.
    std::vector<double> run() {
        settleFrom(context.calcForcesAndEnergy(false, true, groups));
        while (!open.empty()) {
            const auto lowest = std::min_element(open.begin(), open.end(), [&](size_t a, size_t b) {
                return !std::isnan(energies[a]) && (std::isnan(energies[b]) || energies[a] < energies[b]);
            });
            const size_t state = *lowest;
            open.erase(lowest);
            parameters.moveTo(rowOf(state));
            energies[state] = context.calcForcesAndEnergy(false, true, groups);
            if (!open.empty() && std::isfinite(energies[state]))
                settleFrom(energies[state]);
        }
        return energies;
    }

private:
    Row rowOf(size_t state) const {
        const size_t width = states.names.size();
        return {states.values + state * width, states.values + (state + 1) * width};
    }

    // Straight after the evaluation that gave this energy.
    void settleFrom(double base) {
        Row table;
        for (const size_t state : open) {
            const Row row = rowOf(state);
            table.insert(table.end(), row.begin(), row.end());
            energies[state] = base;
        }
        const StateTable openStates = {states.names, table.data(), open.size()};
        for (const Dispatcher *const scanner : dependent.scanners)
            add(scanner->energyDifferences(groups, openStates));
        for (const CustomDispatcher *const scanner : dependent.customScanners)
            add(scanner->general()->energyDifferences(openStates));
        if (!dependent.otherColumns.empty())
            addOtherForces();
        const auto isSettled = [&](size_t state) { return !cancels(base, energies[state]); };
        open.erase(std::remove_if(open.begin(), open.end(), isSettled), open.end());
    }

    void add(const std::vector<double> &differences) {
        for (size_t i = 0; i < open.size(); i++)
            energies[open[i]] += differences[i];
    }

    void addOtherForces() {
        const Muting muting(dependent);
        const Row base = parameters.values();
        if (StepPath *const path = dependent.othersAreBonded ? stepPathOf(context) : nullptr)
            scanBondedTerms(*path, base);
        for (const size_t state : open) {
            const Row row = rowOf(state);
            if (otherPartOf(row) != otherPartOf(base))
                energies[state] += otherEnergyAt(row) - otherEnergyAt(base);
        }
    }

    // Finds all the energies that `otherEnergyAt` will be asked for.
    void scanBondedTerms(StepPath &path, const Row &base) {
        Row table;
        std::vector<double *> wanted;
        const auto want = [&](const Row &row) {
            const auto [entry, isNew] = otherEnergies.try_emplace(otherPartOf(row));
            if (isNew) {
                table.insert(table.end(), row.begin(), row.end());
                wanted.push_back(&entry->second);
            }
        };
        for (const size_t state : open)
            if (const Row row = rowOf(state); otherPartOf(row) != otherPartOf(base)) {
                want(row);
                want(base);
            }
        const auto found =
            path.bondedEnergies(dependent.otherGroups, {states.names, table.data(), wanted.size()});
        for (size_t i = 0; i < wanted.size(); i++)
            *wanted[i] = found[i];
    }

    Row otherPartOf(const Row &row) const {
        Row part;
        for (const size_t column : dependent.otherColumns)
            part.push_back(row[column]);
        return part;
    }

    // Evaluates the other forces once for each distinct set of their parameters' values.
    double otherEnergyAt(const Row &row) {
        const auto [entry, isNew] = otherEnergies.try_emplace(otherPartOf(row));
        if (isNew) {
            parameters.moveTo(row);
            entry->second = context.calcForcesAndEnergy(false, true, int(dependent.otherGroups));
        }
        return entry->second;
    }

    ContextImpl &context;
    const DependentForces &dependent;
    const StateTable &states;
    const int groups;
    TemporaryParameters parameters;
    std::vector<double> energies;
    std::vector<size_t> open; // the states that have no accurate energy yet
    std::map<Row, double> otherEnergies;
};

} // namespace

std::vector<double> computeStateEnergies(OpenMM::Context &context, const std::vector<std::string> &names,
                                         const double *values, int count, int groups) {
    if (count < 0)
        throw Error(FASTNB_INVALID, "the number of states is negative: " + std::to_string(count));
    ContextImpl &impl = implOf(context);
    const StateTable states = {names, values, size_t(count)};
    const auto record = recordOf(impl);
    checkStates(impl, states);
    record->checkCanEvaluate(impl.getSystem());
    const DependentForces dependent = findDependentForces(*record, names, groups);

    impl.systemChanged(); // tells the integrator that the forces which it may have kept are gone
    return Scan(impl, dependent, states, groups).run();
}

} // namespace fastnb
