// The body of a function in the kernel dialect, with a statement for each node that it needs.
#pragma once

#include "openmm/expression/graph.h"

#include <functional>
#include <string>

namespace fastnb {

// A type's name in the kernels, and the macro for its literals. Without that, all constants come from
// outside.
struct NumberType {
    const char *name = "real", *literal = "REAL";
    const char *tables = nullptr;  // an array of that type; without it, `tables` has reals
    const char *product = nullptr; // a pattern in the place of the plain one
};

// A finite number, whatever the locale is.
std::string literal(double value);

class Statements {
public:
    // `input` is asked once for each node but the literals. It gives the text of one that comes from
    // outside, and none for one that is to be computed here.
    Statements(const Graph &graph, std::function<std::string(NodeId)> input, NumberType type = {})
        : graph(graph), input(std::move(input)), type(type) {}

    // Writes what computes the node, unless that is written.
    std::string nameOf(NodeId id);
    void write(const std::string &statement, int size = 1) {
        body += "    " + statement + "\n";
        operations += size;
    }
    // For when the inputs have changed.
    void forgetNames() { names.clear(); }
    const std::string &text() const { return body; }
    // The work that the text gives a compiler, in simple operations.
    int size() const { return operations; }

private:
    std::string expressionOf(const Node &node);

    const Graph &graph;
    const std::function<std::string(NodeId)> input;
    const NumberType type;
    std::map<NodeId, std::string> names;
    std::string body;
    int nameCount = 0, operations = 0;
};

} // namespace fastnb
