// From the parts of a parsed expression to nodes of a graph.
#pragma once

#include "openmm/expression/graph.h"
#include "openmm/support/error.h"

#include <lepton/Operation.h>

namespace fastnb {

// OpenMM's platforms disagree on a name with two meanings, so its use is refused.
template <class Meaning> class Names {
public:
    void define(const std::string &name, Meaning meaning) { meanings.emplace(name, meaning); }

    Meaning operator[](const std::string &name) const {
        if (meanings.count(name) != 1)
            throw Error(FASTNB_UNSUPPORTED, "the name '" + name + "' in its expression is " +
                                                (meanings.count(name) == 0 ? "unknown" : "ambiguous"));
        return meanings.find(name)->second;
    }

private:
    std::multimap<std::string, Meaning> meanings;
};

// Of any operation but a variable and a custom function. Arguments that it lacks are NO_NODE.
NodeId translate(Graph &graph, const Lepton::Operation &operation, NodeId a, NodeId b, NodeId c);

} // namespace fastnb
