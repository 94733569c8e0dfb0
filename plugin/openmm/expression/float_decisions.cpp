#include "openmm/expression/float_decisions.h"

namespace fastnb {

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression
NodeId FloatDecisions::rewrite(NodeId id, bool rounds) {
    if (id == NO_NODE)
        return id;
    if (const auto found = done.find({id, rounds}); found != done.end())
        return found->second;
    Node node = graph[id];
    auto &[a, b, c] = node.arguments;
    const bool jumps = node.op == Op::Step || node.op == Op::Delta || node.op == Op::Floor ||
                       node.op == Op::Ceil || node.op == Op::Select;
    a = rewrite(a, rounds || (jumps && isOnHost(graph[a])));
    b = rewrite(b, rounds);
    c = rewrite(c, rounds);
    const NodeId result = graph.make(node);
    const bool isExact = jumps && node.op != Op::Select;
    return done[{id, rounds}] = rounds && !isExact ? graph.make(Op::ToFloat, result) : result;
}

} // namespace fastnb
