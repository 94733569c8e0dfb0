// From the parts of a parsed expression to nodes of a graph.
#pragma once

#include "openmm/expression/graph.h"
#include "openmm/support/error.h"

#include <lepton/ExpressionTreeNode.h>
#include <lepton/Operation.h>

#include <functional>
#include <utility>

namespace fastnb {

// OpenMM's platforms disagree on a name with two meanings, so its use is refused.
template <class Meaning> class Names {
public:
    void define(const std::string &name, Meaning meaning) { meanings.emplace(name, std::move(meaning)); }

    Meaning operator[](const std::string &name) const {
        if (meanings.count(name) != 1)
            throw Error(FASTNB_UNSUPPORTED, "the name '" + name + "' in its expression is " +
                                                (meanings.count(name) == 0 ? "unknown" : "ambiguous"));
        return meanings.find(name)->second;
    }

private:
    std::multimap<std::string, Meaning> meanings;
};

// The evaluator of stock's that an expression is to agree with. They differ at a NaN, at a negative zero and
// outside a table.
enum class Semantics {
    Host, // Lepton's compiled expressions
    Kernel,
    KernelWithFloatConstants
};

// Of any operation but a variable and a custom function.
NodeId translate(Graph &graph, const Lepton::Operation &operation, std::vector<NodeId> arguments,
                 Semantics semantics);

// Gives the node of a variable or of a custom function, from its name and its arguments.
using Lookup =
    std::function<NodeId(const Lepton::Operation &operation, const std::vector<NodeId> &arguments)>;

// Pass an optimized tree. Lepton's simplifications are part of what an expression means: 0*x and x-x are 0
// even where x is NaN.
NodeId translate(Graph &graph, const Lepton::ExpressionTreeNode &tree, Semantics semantics,
                 const Lookup &lookUp);

} // namespace fastnb
