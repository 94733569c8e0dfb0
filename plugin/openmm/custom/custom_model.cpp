#include "openmm/custom/custom_model.h"

#include "openmm/compat/tabulated_functions.h"
#include "openmm/support/error.h"

#include <unordered_map>

using OpenMM::CustomNonbondedForce;

namespace fastnb {
namespace {

Tables readTables(const CustomNonbondedForce &force, const std::vector<bool> &isPeriodic) {
    Tables tables;
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
        tables.add(readTable(force.getTabulatedFunction(i), isPeriodic.at(i)));
    return tables;
}

} // namespace

std::vector<bool> periodicityOfTables(const CustomNonbondedForce &force) {
    std::vector<bool> isPeriodic(force.getNumTabulatedFunctions());
    for (size_t i = 0; i < isPeriodic.size(); i++)
        isPeriodic[i] = isPeriodicTable(force.getTabulatedFunction(int(i)));
    return isPeriodic;
}

CustomModel::CustomModel(const CustomNonbondedForce &force, const std::vector<bool> &isPeriodic,
                         const InteractionGroups &groups, int threadCount)
    : tables(readTables(force, isPeriodic)), expression(force, tables),
      code(expression, addMultiplicity(groups)), groups(groups) {
    bothOrders = Routine(expression.graph, {expression.energy, expression.graph.mirror(expression.energy)});
    if (expression.tailEnergy != NO_NODE)
        correction.emplace(expression, groups, tables, force.getNumParticles(), threadCount);
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
        updateCounts.push_back(force.getTabulatedFunction(i).getUpdateCount());
}

// A particle's class follows its parameters.
NodeId CustomModel::addMultiplicity(const InteractionGroups &interactionGroups) {
    if (!interactionGroups.exist())
        return NO_NODE;
    Graph &graph = expression.graph;
    const NodeId groupClass = graph.variable(Op::First, expression.parameterCount);
    return tables.lookUp(graph, tables.add(interactionGroups.multiplicities()),
                         {groupClass, graph.mirror(groupClass)}, Outside::Zero);
}

CustomModel::TableChange CustomModel::updateTables(const CustomNonbondedForce &force) {
    if (force.getNumTabulatedFunctions() != int(updateCounts.size()))
        throw OpenMM::OpenMMException(
            "updateParametersInContext: The number of tabulated functions has changed");
    std::map<int, Table> changed;
    for (int i = 0; i < int(updateCounts.size()); i++) {
        const OpenMM::TabulatedFunction &function = force.getTabulatedFunction(i);
        if (function.getUpdateCount() == updateCounts[i])
            continue;
        changed[i] = readTable(function, tables.shape(i).isPeriodic);
        if (!(changed[i].shape == tables.shape(i)))
            return TableChange::Shape;
    }
    for (const auto &[index, table] : changed) {
        tables.replace(index, table);
        updateCounts[index] = force.getTabulatedFunction(index).getUpdateCount();
    }
    if (correction && !changed.empty())
        correction->tablesChanged();
    return changed.empty() ? TableChange::None : TableChange::Values;
}

void CustomModel::setParticles(const CustomNonbondedForce &force, int first, int last,
                               const ParticleSink &sink) {
    struct Row {
        std::vector<double> parameters;
        bool isInert;
    };
    std::unordered_map<std::string, Row> rows;
    std::vector<double> parameters;
    std::string key;
    const double *const entries = tables.entries().data();
    for (int particle = first; particle <= last; particle++) {
        force.getParticleParameters(particle, parameters);
        parameters.resize(expression.parameterCount);
        parameters.push_back(groups.classOf(particle));
        key.assign(reinterpret_cast<const char *>(parameters.data()), parameters.size() * sizeof(double));
        const auto [row, isNew] = rows.try_emplace(key);
        if (isNew)
            row->second = {code.parameters.evaluate({nullptr, parameters.data(), nullptr, entries}),
                           groups.isInNoPair(particle) || bothOrders.vanishesFor(parameters.data(), entries)};
        sink(particle, row->second.parameters.data(), row->second.isInert);
        if (correction)
            correction->setParticle(particle, parameters.data());
    }
}

std::vector<double> CustomModel::deviceGlobals(const std::vector<double> &globals) const {
    return code.globals.evaluate({globals.data(), nullptr, nullptr, tables.entries().data()});
}

} // namespace fastnb
