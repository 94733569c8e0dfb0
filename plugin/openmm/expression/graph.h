// Arithmetic as a graph in which equal subexpressions are one node. Its leaves are constants and numbered
// inputs. The graph's user sorts the inputs into classes by what they vary with, such as a particle or a
// distance, and each node knows the classes that it depends on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

namespace fastnb {

enum class Op {
    Constant,
    Input,
    Load, // the table entry at index + value * argument
    IntegerPower,
    Add,
    Subtract,
    Multiply,
    Divide,
    Quotient, // as Divide, with the divisor's reciprocal as a third argument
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
    Min, // these two drop an argument that is NaN, as a GPU does
    Max,
    HostMin, // and these treat it as Lepton's compiled expressions do
    HostMax,
    Abs,
    Floor,
    Ceil,
    ToFloat,
    Select
};

// Class 0 is for the global parameters. Each later one varies more often than those before.
constexpr int GLOBALS = 0, INPUT_CLASSES = 8;

// A set of classes.
using Dependence = unsigned;
constexpr Dependence on(int inputClass) {
    return 1U << inputClass;
}

using NodeId = int;
constexpr NodeId NO_NODE = -1;

struct Node {
    Op op;
    std::array<NodeId, 3> arguments = {NO_NODE, NO_NODE, NO_NODE};
    int index = 0; // of an input or a table's entry, or an exponent
    double value = 0;
    Dependence dependence = 0;
};

// Of a node that has arguments.
double compute(const Node &node, double a, double b, double c, const double *tables);

// How far a graph may depart from an expression as it is written.
struct Liberties {
    // Products that depend on these classes are regrouped, so that little is left to do for each value of
    // them. Their inputs must never be zero.
    Dependence regrouped = 0;
    // No derivative is taken by these, so that a minimum or a maximum of them may have either order.
    Dependence fixed = 0;
};

// A node comes after its arguments.
class Graph {
public:
    explicit Graph(Liberties liberties = {}) : liberties(liberties) {}

    // By value, since making a node moves the others.
    Node operator[](NodeId id) const { return nodes[id]; }
    bool isConstant(NodeId id, double value) const {
        return nodes[id].op == Op::Constant && nodes[id].value == value;
    }
    bool dependsOn(NodeId id, Dependence classes) const { return (nodes[id].dependence & classes) != 0; }
    bool regroups() const { return liberties.regrouped != 0; }
    bool isRegrouped(NodeId id) const { return dependsOn(id, liberties.regrouped); }

    // Folds constants, and changes nothing else.
    NodeId make(Node node);
    NodeId make(Op op, NodeId a, NodeId b = NO_NODE, NodeId c = NO_NODE) { return make({op, {a, b, c}}); }
    NodeId constant(double value);
    NodeId input(int inputClass, int index = 0);
    // The same, with the inputs of two classes in each other's place.
    NodeId exchange(NodeId id, int oneClass, int otherClass);

    // The roots and all that they need, ascending.
    std::vector<NodeId> reach(const std::vector<NodeId> &roots) const;

private:
    bool commutes(const Node &node) const;

    Liberties liberties;
    std::vector<Node> nodes;
    std::map<std::tuple<Op, std::array<NodeId, 3>, int, std::uint64_t, Dependence>, NodeId> known;
    std::map<std::pair<NodeId, Dependence>, NodeId> exchanged;
};

} // namespace fastnb
