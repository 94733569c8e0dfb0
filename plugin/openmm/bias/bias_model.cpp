#include "openmm/bias/bias_model.h"

#include "openmm/compat/force_name.h"

#include <openmm/CustomCentroidBondForce.h>

#include <algorithm>

namespace fastnb {
namespace {

template <class Force> void refuseDerivatives(const Force *force) {
    if (force != nullptr && force->getNumEnergyParameterDerivatives() > 0)
        throw Error(FASTNB_UNSUPPORTED, "it has derivatives by parameters");
}

WrittenFormula formulaOf(const Variable &variable) {
    return variable.geometry == Geometry::None ? WrittenFormula() : writeTerm(variable);
}

BiasFormula enter(BiasTable &table, const WrittenFormula &formula, const BiasExpression &expression) {
    const std::vector<double> &entries = expression.tables.entries();
    const int first = int(table.constants.size());
    table.constants.insert(table.constants.end(), formula.constants.begin(), formula.constants.end());
    return {formula.body.empty() ? nullptr : formula.body.c_str(), first, entries.data(), entries.size()};
}

} // namespace

BiasModel::BiasModel(const OpenMM::Force &force, const OpenMM::System &system)
    : forceGroup(force.getForceGroup()), system(system) {
    refuseDerivatives(dynamic_cast<const OpenMM::CustomCentroidBondForce *>(&force));
    expression.text = "energy";
    addVariable(expression.text, force);
    formula = writeBias(expression, names);
}

BiasModel::BiasModel(const OpenMM::CustomCVForce &force, const OpenMM::System &inner)
    : forceGroup(force.getForceGroup()), system(inner), expression(BiasExpression::withTables(force)) {
    refuseDerivatives(&force);
    for (int i = 0; i < inner.getNumForces(); i++) {
        try {
            addVariable(force.getCollectiveVariableName(i), inner.getForce(i));
        } catch (const Error &error) {
            throw Error(error.status, "it holds " + nameOf(inner.getForce(i)) + ", and " + error.cause());
        }
    }
    formula = writeBias(expression, names);
}

void BiasModel::addVariable(const std::string &name, const OpenMM::Force &force) {
    names.push_back(name);
    forces.push_back(&force);
    termFormulas.push_back(formulaOf(ownVariables.emplace_back(Variable::read(force, system))));
}

// A table may have another shape now, and so other code.
void BiasModel::update(const OpenMM::Force &force) {
    const size_t index = std::find(forces.begin(), forces.end(), &force) - forces.begin();
    if (index < forces.size()) {
        ownVariables[index].update(force, system);
        termFormulas[index] = formulaOf(ownVariables[index]);
    } else {
        expression.takeTables(BiasExpression::withTables(dynamic_cast<const OpenMM::CustomCVForce &>(force)));
        formula = writeBias(expression, names);
    }
}

void BiasModel::addTo(BiasTable &table) const {
    std::vector<BiasVariable> &entered = table.variables.emplace_back();
    for (size_t i = 0; i < ownVariables.size(); i++) {
        const Variable &own = ownVariables[i];
        std::vector<BiasGroup> &groups = table.groups.emplace_back();
        for (const ParticleGroup &group : own.groups)
            groups.push_back({group.particles.size(), group.particles.data(), group.weights.data()});
        entered.push_back({enter(table, termFormulas[i], own.expression), own.termCount(), own.cornerCount,
                           own.parameterNames.size(), groups.size(), own.corners.data(),
                           own.parameters.data(), groups.data()});
    }
    table.biases.push_back({enter(table, formula, expression), forceGroup, entered.size(), entered.data()});
}

} // namespace fastnb
