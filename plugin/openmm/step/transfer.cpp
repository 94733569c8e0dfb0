#include "openmm/step/transfer.h"

#include "openmm/compat/transfer_impl.h"
#include "openmm/expression/host_statements.h"
#include "openmm/expression/translation.h"

#include <lepton/ParsedExpression.h>
#include <lepton/Parser.h>

#include <algorithm>

namespace fastnb {
namespace {

constexpr std::array<const char *, 2> ENERGIES = {"u0", "u1"};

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

Transfer::Transfer(StepDevice &device, const OpenMM::ATMForce &force, const std::array<State, 2> &states)
    : device(device), states(states), weights(device) {
    for (int i = 0; i < force.getNumGlobalParameters(); i++)
        parameters.push_back(force.getGlobalParameterName(i));
    if (force.getNumParticles() == 0 || force.getNumEnergyParameterDerivatives() > 0 ||
        ENERGIES.size() + parameters.size() > CARRIED_VALUES)
        return;
    try {
        text = writeWeights(force.getEnergyFunction(), parameters);
    } catch (const Error &) { // a name is unknown or ambiguous, and means whatever OpenMM makes of it
    }
}

bool Transfer::isPossible() const {
    const auto fuses = [](const State &state) { return state.trials.device.fusion().fuses_energy; };
    return !text.empty() && device_info(device.config()->context)->has_fp64 &&
           std::all_of(states.begin(), states.end(), fuses);
}

bool Transfer::addForces(OpenMM::ATMForceImpl &impl) {
    if (!isPossible())
        return false;
    if (weights.get() == nullptr)
        weights.create(state_weights_create, device.config(), text.c_str());
    StepDevice &first = states[0].trials.device, &second = states[1].trials.device;
    auto &kernel = kernelIn(impl).getAs<OpenMM::CalcATMForceKernel>();
    for (const State &state : states) {
        state.trials.unwrap();
        state.trials.device.runtime().expectMove();
    }
    kernel.copyState(device.context, first.context, second.context);

    std::array<double, CARRIED_VALUES> values = {};
    {
        const Evaluations::Aside one(states[0].evaluations), other(states[1].evaluations);
        for (size_t i = 0; i < states.size(); i++)
            values[i] = states[i].evaluations.evaluateTrial(-1).on_host;
    }
    std::transform(parameters.begin(), parameters.end(), values.begin() + ENERGIES.size(),
                   [&](const std::string &name) { return device.context.getParameter(name); });
    device.call(state_weights_apply, weights.get(), first.stepper(), second.stepper(), values.data());
    kernel.applyForces(device.context, first.context, second.context, 1, 1, {});
    return true;
}

} // namespace fastnb
