#include "openmm/step/transfer.h"

#include "openmm/compat/transfer_impl.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/expression/host_statements.h"
#include "openmm/expression/translation.h"
#include "openmm/gpu/gpu_kernel.h"

#include <lepton/ParsedExpression.h>
#include <lepton/Parser.h>

#include <algorithm>

namespace fastnb {
namespace {

constexpr std::array<const char *, STATES> ENERGIES = {"u0", "u1"};
// A displaced particle's pairs take many times as long as they would on the list.
constexpr size_t ATOMS_PER_DISPLACED = 32;

// Of the Context's first NonbondedForce; null if that can't share its pairs.
Nonbonded *sharableForceOf(const OpenMM::ContextImpl &context) {
    FastKernel *const kernel = firstOwnKernelOf(context);
    Nonbonded *const force = kernel != nullptr ? nonbondedOf(*kernel, 0) : nullptr;
    return force != nullptr && nonbonded_can_share(force) ? force : nullptr;
}

class Role {
public:
    Role(Nonbonded *force, SharingRole role) : force(force) { nonbonded_set_role(force, role); }
    Role(const Role &) = delete;
    Role &operator=(const Role &) = delete;
    ~Role() { nonbonded_set_role(force, SHARING_NONE); }

private:
    Nonbonded *const force;
};

// With Lepton's own derivatives, which are those that OpenMM evaluates.
std::string writeWeights(const std::string &function, const std::vector<std::string> &parameters) {
    Graph graph;
    Names<NodeId> names;
    int count = 0;
    for (const char *const name : ENERGIES)
        names.define(name, graph.input(GLOBALS, count++));
    for (const std::string &name : parameters)
        names.define(name, graph.input(GLOBALS, count++));
    const auto lookUp = [&](const Lepton::Operation &operation, const std::vector<NodeId> & /*arguments*/) {
        return names[operation.getName()];
    };
    const Lepton::ParsedExpression energy = Lepton::Parser::parse(function).optimize();
    Statements body = hostStatements(graph, "values");
    for (size_t i = 0; i < ENERGIES.size(); i++) {
        const Lepton::ParsedExpression slope = energy.differentiate(ENERGIES[i]).optimize();
        const std::string result =
            body.nameOf(translate(graph, slope.getRootNode(), Semantics::Host, lookUp));
        body.write("weights[" + std::to_string(i) + "] = " + result + ";");
    }
    return "FUNCTION void find_weights(const precise *values, precise *weights) {\n" + body.text() + "}\n";
}

} // namespace

Transfer::Transfer(StepDevice &device, OpenMM::ATMForceImpl &impl, const std::array<State, STATES> &states)
    : device(device), states(states), displacements(watchDisplacements(device.context, impl)),
      weights(device) {
    const OpenMM::ATMForce &force = impl.getOwner();
    for (int i = 0; i < force.getNumGlobalParameters(); i++)
        parameters.push_back(force.getGlobalParameterName(i));
    if (force.getNumParticles() != device.compute().getNumAtoms() ||
        force.getNumEnergyParameterDerivatives() > 0 || ENERGIES.size() + parameters.size() > CARRIED_VALUES)
        return;
    try {
        text = writeWeights(force.getEnergyFunction(), parameters);
    } catch (const Error &) { // a name is unknown or ambiguous, and means whatever OpenMM makes of it
    }
}

bool Transfer::isPossible() const {
    const auto fuses = [](const State &state) { return state.trials.device.fusion().fuses_energy; };
    return !text.empty() && displacements->isKnown && device_info(device.config()->context)->has_fp64 &&
           std::all_of(states.begin(), states.end(), fuses);
}

std::optional<Transfer::Forces> Transfer::forcesThatShare() const {
    const size_t count = displacements->particles.size();
    if (count == 0 || count * ATOMS_PER_DISPLACED > size_t(device.compute().getNumAtoms()) ||
        !displacements->areModerate)
        return std::nullopt;
    const Forces forces = {sharableForceOf(states[0].trials.device.context),
                           sharableForceOf(states[1].trials.device.context)};
    return forces[0] != nullptr && forces[1] != nullptr ? std::optional(forces) : std::nullopt;
}

const char *Transfer::describe() const {
    if (!isPossible())
        return "its two states run in turn";
    return forcesThatShare() ? "its two states run side by side, and share their pairs"
                             : "its two states run side by side";
}

void Transfer::arrange() {
    StepDevice &first = states[0].trials.device, &second = states[1].trials.device;
    if (weights.get() == nullptr)
        weights.create(state_weights_create, device.stepper(),
                       std::array{first.stepper(), second.stepper()}.data(), text.c_str());
    const std::array versions = {displacements->version, device.reorders(), first.reorders(),
                                 second.reorders()};
    if (arranged == versions)
        return;
    const std::array orders = {first.compute().getAtomIndex().data(), second.compute().getAtomIndex().data()};
    device.call(state_weights_arrange, weights.get(), device.compute().getAtomIndex().data(), orders.data(),
                displacements->levers.data());
    arranged = versions;
}

// Gives the host's parts of the energies. The first state has more work, so it gets OpenMM's stream.
std::array<double, STATES> Transfer::evaluateStates(const std::optional<Forces> &sharing) const {
    const Sequel none = {};
    const auto evaluate = [&](size_t state, SharingRole role) {
        std::optional<Role> taken;
        if (sharing) {
            device.call(nonbonded_set_displaced, (*sharing)[state], displacements->particles.data(),
                        int(displacements->particles.size()));
            taken.emplace((*sharing)[state], role);
        }
        return states[state].evaluations.evaluateTrial(-1, &none).on_host;
    };
    const Evaluations::Aside aside(states[1].evaluations);
    const double second = evaluate(1, SHARING_BORROWS);
    return {evaluate(0, SHARING_LENDS), second};
}

bool Transfer::addForces(OpenMM::ATMForceImpl &impl) {
    if (!isPossible())
        return false;
    for (const State &state : states) {
        state.trials.unwrap();
        state.trials.device.runtime().expectMove();
    }
    kernelIn(impl).getAs<OpenMM::CalcATMForceKernel>().copyState(
        device.context, states[0].trials.device.context, states[1].trials.device.context);
    arrange();

    std::array<double, CARRIED_VALUES> values = {};
    std::transform(parameters.begin(), parameters.end(), values.begin() + ENERGIES.size(),
                   [&](const std::string &name) { return device.context.getParameter(name); });
    const std::optional<Forces> sharing = forcesThatShare();
    const std::array<double, STATES> energies = evaluateStates(sharing);
    std::copy(energies.begin(), energies.end(), values.begin());
    const SortedSums shared = sharing ? nonbonded_take_shared((*sharing)[0]) : SortedSums{};
    device.call(state_weights_apply, weights.get(), &shared, values.data());
    return true;
}

} // namespace fastnb
