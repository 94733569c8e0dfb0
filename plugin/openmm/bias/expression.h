// An expression of the user's, with the names that any Custom force may give it.
#pragma once

#include "openmm/compat/tabulated_functions.h"
#include "openmm/expression/tables.h"

#include <set>

namespace fastnb {

struct BiasExpression {
    template <class Force> static BiasExpression of(const Force &force) {
        BiasExpression expression;
        expression.text = force.getEnergyFunction();
        for (int i = 0; i < force.getNumGlobalParameters(); i++)
            expression.globals.insert(force.getGlobalParameterName(i));
        return expression;
    }

    template <class Force> static BiasExpression withTables(const Force &force) {
        BiasExpression expression = of(force);
        for (int i = 0; i < force.getNumTabulatedFunctions(); i++) {
            const OpenMM::TabulatedFunction &function = force.getTabulatedFunction(i);
            expression.tableNames.push_back(force.getTabulatedFunctionName(i));
            expression.tables.add(readTable(function, isPeriodicTable(function)));
        }
        return expression;
    }

    // An update changes nothing else of an expression.
    void takeTables(BiasExpression &&updated) {
        if (updated.tableNames != tableNames)
            throw Error(FASTNB_INVALID, "updateParametersInContext: The tabulated functions have changed");
        tables = std::move(updated.tables);
    }

    std::string text;
    std::set<std::string> globals;
    std::vector<std::string> tableNames;
    Tables tables;
};

} // namespace fastnb
