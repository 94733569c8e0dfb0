#include "openmm/expression/graph.h"

#include <cstring>
#include <utility>

namespace fastnb {

// At a tie, the derivative of a minimum or a maximum is that of a certain argument.
bool Graph::commutes(const Node &node) const {
    if (node.op == Op::Min || node.op == Op::Max)
        return !dependsOn(node.arguments[0], ~liberties.fixed) &&
               !dependsOn(node.arguments[1], ~liberties.fixed);
    return node.op == Op::Add || node.op == Op::Multiply;
}

NodeId Graph::make(Node node) {
    auto &[a, b, c] = node.arguments;
    if (node.op == Op::Select && b == c)
        return b;
    if (node.op == Op::Select && nodes[a].op == Op::Constant)
        return nodes[a].value != 0 ? b : c;
    if (a > b && commutes(node))
        std::swap(a, b);

    if (node.op != Op::Input)
        node.dependence = 0;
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
    const auto [entry, isNew] =
        known.try_emplace({node.op, node.arguments, node.index, bits, node.dependence}, nodes.size());
    if (isNew)
        nodes.push_back(node);
    return entry->second;
}

NodeId Graph::constant(double value) {
    Node node = {Op::Constant};
    node.value = value;
    return make(node);
}

NodeId Graph::input(int inputClass, int index) {
    Node node = {Op::Input};
    node.index = index;
    node.dependence = on(inputClass);
    return make(node);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression
NodeId Graph::exchange(NodeId id, int oneClass, int otherClass) {
    const Dependence both = on(oneClass) | on(otherClass);
    if (id == NO_NODE || !dependsOn(id, both))
        return id;
    if (const auto found = exchanged.find({id, both}); found != exchanged.end())
        return found->second;
    Node node = nodes[id];
    node.dependence ^= both; // which counts only for an input
    for (NodeId &argument : node.arguments)
        argument = exchange(argument, oneClass, otherClass);
    return exchanged[{id, both}] = make(node);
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
