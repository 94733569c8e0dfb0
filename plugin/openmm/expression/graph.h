// Arithmetic as a graph in which equal subexpressions are one node.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

namespace fastnb {

enum class Op {
    // These have no arguments.
    Constant,
    Global,
    First, // a parameter of the pair's first particle
    Second,
    Distance,
    SquaredDistance,
    InverseDistance,

    Load, // the table entry at index + value * argument
    IntegerPower,
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Power,
    Reciprocal,
    Sqrt,
    InverseRoot,
    Exp,
    Exp2,
    Log,
    Log2,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Erf,
    Erfc,
    Step,
    Delta,
    Min, // these two drop an argument that is NaN
    Max,
    Abs,
    Floor,
    Ceil,
    Select
};

// What a node depends on.
enum Dependence : unsigned { ON_GLOBALS = 1, ON_FIRST = 2, ON_SECOND = 4, ON_DISTANCE = 8 };

using NodeId = int;
constexpr NodeId NO_NODE = -1;

struct Node {
    Op op;
    std::array<NodeId, 3> arguments = {NO_NODE, NO_NODE, NO_NODE};
    int index = 0; // of a variable or a table's entry, or an exponent
    double value = 0;
    unsigned dependence = 0;
};

// Of a node that has arguments.
double compute(const Node &node, double a, double b, double c, const double *tables);

// A node comes after its arguments.
class Graph {
public:
    // By value, since making a node moves the others.
    Node operator[](NodeId id) const { return nodes[id]; }
    bool isConstant(NodeId id, double value) const {
        return nodes[id].op == Op::Constant && nodes[id].value == value;
    }
    bool dependsOn(NodeId id, unsigned dependence) const { return (nodes[id].dependence & dependence) != 0; }

    // Folds constants, and changes nothing else.
    NodeId make(Node node);
    NodeId make(Op op, NodeId a, NodeId b = NO_NODE, NodeId c = NO_NODE) { return make({op, {a, b, c}}); }
    NodeId constant(double value);
    NodeId variable(Op op, int index = 0);
    // The same with the two particles exchanged.
    NodeId mirror(NodeId id);

    // The roots and all that they need, ascending.
    std::vector<NodeId> reach(const std::vector<NodeId> &roots) const;

private:
    std::vector<Node> nodes;
    std::map<std::tuple<Op, std::array<NodeId, 3>, int, std::uint64_t>, NodeId> known;
    std::map<NodeId, NodeId> mirrors;
};

} // namespace fastnb
