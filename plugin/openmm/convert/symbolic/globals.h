// A force's global parameters, and those by which it differentiates its energy.
#pragma once

#include "openmm/convert/symbolic/refusal.h"

#include <map>
#include <set>
#include <string>

namespace fastnb {

using Globals = std::map<std::string, double>;

// Adds the force's defaults. No Context could be made if they disagree.
template <class Force> void addDefaults(Globals &globals, const Force &force) {
    for (int i = 0; i < force.getNumGlobalParameters(); i++) {
        const double value = force.getGlobalParameterDefaultValue(i);
        const auto [entry, isNew] = globals.emplace(force.getGlobalParameterName(i), value);
        if (!isNew && entry->second != value)
            throw Refusal("the global parameter " + entry->first + " has two default values");
    }
}

template <class Force> Globals defaultsOf(const Force &force) {
    Globals globals;
    addDefaults(globals, force);
    return globals;
}

// Gives `to` the global parameters of `from` that it lacks, in their order.
template <class From, class To> void declareGlobals(const From &from, To &to) {
    Globals all = defaultsOf(to);
    addDefaults(all, from);
    for (int i = 0; i < from.getNumGlobalParameters(); i++)
        if (defaultsOf(to).count(from.getGlobalParameterName(i)) == 0)
            to.addGlobalParameter(from.getGlobalParameterName(i), from.getGlobalParameterDefaultValue(i));
}

template <class Force> void refuseGlobals(const Force &force) {
    if (force.getNumGlobalParameters() > 0)
        throw Refusal("it has the global parameter " + force.getGlobalParameterName(0));
}

template <class Force> std::set<std::string> derivativesOf(const Force &force) {
    std::set<std::string> names;
    for (int i = 0; i < force.getNumEnergyParameterDerivatives(); i++)
        if (!names.insert(force.getEnergyParameterDerivativeName(i)).second)
            throw Refusal("it asks twice for the derivative by " + force.getEnergyParameterDerivativeName(i));
    return names;
}

} // namespace fastnb
