#include "openmm/custom/custom_model.h"

#include "openmm/support/error.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>

using OpenMM::CustomNonbondedForce;

namespace fastnb {
namespace {

// The product of two such parameters underflows a float.
bool isTiny(double parameter) {
    return parameter != 0 && std::fabs(parameter) < 1e-18;
}

} // namespace

CustomModel::CustomModel(const CustomNonbondedForce &force, const std::vector<bool> &isPeriodic,
                         const InteractionGroups &groups, int threadCount, bool isInFloats)
    : tables(readTables(force, isPeriodic)), expression(force, tables, isInFloats),
      multiplicities(groups.exist() ? std::optional(tables.add(groups.multiplicities())) : std::nullopt),
      code(expression, multiplicities, Products::Regrouped), groups(groups),
      rowLength(expression.parameters.size() + 1), rows(force.getNumParticles() * rowLength),
      isExtreme(code.hasExtremeConstant) {
    if (force.usesPeriodicBoundaryConditions() && force.getUseLongRangeCorrection())
        correction.emplace(expression, groups, force.getNumParticles(), threadCount);
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
        updateCounts.push_back(force.getTabulatedFunction(i).getUpdateCount());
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
    std::vector<double> parameters;
    for (int particle = first; particle <= last; particle++) {
        force.getParticleParameters(particle, parameters);
        parameters.resize(rowLength - 1);
        parameters.push_back(groups.classOf(particle));
        std::copy(parameters.begin(), parameters.end(), rowOf(particle));
        if (correction)
            correction->setParticle(particle, parameters.data());
    }
    convertParticles(first, last, sink);
}

void CustomModel::repeatParticles(const ParticleSink &sink) {
    convertParticles(0, int(rows.size() / rowLength) - 1, sink);
}

void CustomModel::convertParticles(int first, int last, const ParticleSink &sink) {
    struct Converted {
        std::vector<double> parameters;
        bool isInert;
    };
    std::unordered_map<std::string_view, Converted> known;
    const double *const entries = tables.entries().data();
    for (int particle = first; particle <= last; particle++) {
        const Inputs inputs = {nullptr, rowOf(particle)};
        const auto [found, isNew] =
            known.try_emplace({reinterpret_cast<const char *>(inputs[FIRST]), rowLength * sizeof(double)});
        if (isNew) {
            found->second = {code.parameters.evaluate(inputs, entries, isExtreme),
                             groups.isInNoPair(particle) || code.bothOrders.vanishesFor(inputs, entries)};
            isExtreme = isExtreme || std::any_of(inputs[FIRST], inputs[FIRST] + rowLength, isTiny);
        }
        sink(particle, found->second.parameters.data(), found->second.isInert);
    }
}

std::vector<double> CustomModel::deviceGlobals(const std::vector<double> &globals) {
    return code.globals.evaluate({globals.data()}, tables.entries().data(), isExtreme);
}

void CustomModel::takeWrittenOrder() {
    products = Products::AsWritten;
    code = PairCode(expression, multiplicities, products);
}

} // namespace fastnb
