#include "openmm/expression/graph.h"

#include <cstring>
#include <utility>

namespace fastnb {
namespace {

unsigned dependenceOfLeaf(Op op) {
    switch (op) {
    case Op::Global:
        return ON_GLOBALS;
    case Op::First:
        return ON_FIRST;
    case Op::Second:
        return ON_SECOND;
    case Op::Distance:
    case Op::SquaredDistance:
    case Op::InverseDistance:
        return ON_DISTANCE;
    default:
        return 0;
    }
}

bool commutes(Op op) {
    return op == Op::Add || op == Op::Multiply || op == Op::Min || op == Op::Max;
}

} // namespace

NodeId Graph::make(Node node) {
    auto &[a, b, c] = node.arguments;
    if (node.op == Op::Select && b == c)
        return b;
    if (node.op == Op::Select && nodes[a].op == Op::Constant)
        return nodes[a].value != 0 ? b : c;
    if (commutes(node.op) && a > b)
        std::swap(a, b);

    node.dependence = dependenceOfLeaf(node.op);
    bool folds = a != NO_NODE && node.op != Op::Load;
    double values[3] = {};
    for (int i = 0; i < 3 && node.arguments[i] != NO_NODE; i++) {
        const Node &argument = nodes[node.arguments[i]];
        node.dependence |= argument.dependence;
        folds = folds && argument.op == Op::Constant;
        values[i] = argument.value;
    }
    if (folds)
        return constant(compute(node, values[0], values[1], values[2], nullptr));

    std::uint64_t bits = 0;
    std::memcpy(&bits, &node.value, sizeof bits);
    const auto [entry, isNew] = known.try_emplace({node.op, node.arguments, node.index, bits}, nodes.size());
    if (isNew)
        nodes.push_back(node);
    return entry->second;
}

NodeId Graph::constant(double value) {
    Node node = {Op::Constant};
    node.value = value;
    return make(node);
}

NodeId Graph::variable(Op op, int index) {
    Node node = {op};
    node.index = index;
    return make(node);
}

NodeId Graph::mirror(NodeId id) {
    if (id == NO_NODE || !dependsOn(id, ON_FIRST | ON_SECOND))
        return id;
    if (const auto found = mirrors.find(id); found != mirrors.end())
        return found->second;
    Node node = nodes[id];
    if (node.op == Op::First || node.op == Op::Second)
        node.op = node.op == Op::First ? Op::Second : Op::First;
    for (NodeId &argument : node.arguments)
        argument = mirror(argument);
    return mirrors[id] = make(node);
}

std::vector<NodeId> Graph::reach(const std::vector<NodeId> &roots) const {
    std::vector<bool> isNeeded(nodes.size());
    for (const NodeId root : roots)
        isNeeded[root] = true;
    std::vector<NodeId> descending;
    for (NodeId id = NodeId(nodes.size()) - 1; id >= 0; id--) {
        if (!isNeeded[id])
            continue;
        descending.push_back(id);
        for (const NodeId argument : nodes[id].arguments)
            if (argument != NO_NODE)
                isNeeded[argument] = true;
    }
    return {descending.rbegin(), descending.rend()};
}

} // namespace fastnb
