#include "openmm/expression/translation.h"

#include "openmm/expression/algebra.h"

using Lepton::Operation;

namespace fastnb {
namespace {

const std::map<Operation::Id, Op> SAME_OPERATIONS = {
    {Operation::ADD, Op::Add},       {Operation::SUBTRACT, Op::Subtract}, {Operation::POWER, Op::Power},
    {Operation::NEGATE, Op::Negate}, {Operation::SQRT, Op::Sqrt},         {Operation::EXP, Op::Exp},
    {Operation::LOG, Op::Log},       {Operation::SIN, Op::Sin},           {Operation::COS, Op::Cos},
    {Operation::TAN, Op::Tan},       {Operation::ASIN, Op::Asin},         {Operation::ACOS, Op::Acos},
    {Operation::ATAN, Op::Atan},     {Operation::ATAN2, Op::Atan2},       {Operation::SINH, Op::Sinh},
    {Operation::COSH, Op::Cosh},     {Operation::TANH, Op::Tanh},         {Operation::ERF, Op::Erf},
    {Operation::ERFC, Op::Erfc},     {Operation::STEP, Op::Step},         {Operation::DELTA, Op::Delta},
    {Operation::MIN, Op::Min},       {Operation::MAX, Op::Max},           {Operation::ABS, Op::Abs},
    {Operation::FLOOR, Op::Floor},   {Operation::CEIL, Op::Ceil},         {Operation::SELECT, Op::Select}};

template <class Kind> double numberIn(const Operation &operation, Semantics semantics) {
    const double value = static_cast<const Kind &>(operation).getValue();
    return semantics == Semantics::KernelWithFloatConstants ? float(value) : value;
}

// NO_NODE where Lepton's compiled code does what a kernel does.
NodeId asOnHost(Graph &graph, Operation::Id operation, NodeId a, NodeId b) {
    if (operation == Operation::MIN || operation == Operation::MAX)
        return graph.make(operation == Operation::MIN ? Op::HostMin : Op::HostMax, a, b);
#if defined(__x86_64__) // where the negative of 0 is 0, which atan2 and a division can tell from -0
    if (operation == Operation::NEGATE && !graph.isRegrouped(a))
        return graph.make(Op::Subtract, graph.constant(0), a);
#endif
    return NO_NODE;
}

} // namespace

NodeId translate(Graph &graph, const Operation &operation, std::vector<NodeId> arguments,
                 Semantics semantics) {
    arguments.resize(3, NO_NODE);
    const NodeId a = arguments[0], b = arguments[1], c = arguments[2];
    if (semantics == Semantics::Host)
        if (const NodeId own = asOnHost(graph, operation.getId(), a, b); own != NO_NODE)
            return own;
    switch (operation.getId()) {
    case Operation::CONSTANT:
        return graph.constant(numberIn<Operation::Constant>(operation, semantics));
    case Operation::ADD_CONSTANT:
        return add(graph, a, numberIn<Operation::AddConstant>(operation, semantics));
    case Operation::MULTIPLY_CONSTANT:
        return multiply(graph, a,
                        graph.constant(numberIn<Operation::MultiplyConstant>(operation, semantics)));
    case Operation::POWER_CONSTANT:
        return power(graph, a, numberIn<Operation::PowerConstant>(operation, semantics));
    case Operation::MULTIPLY:
        return multiply(graph, a, b);
    case Operation::DIVIDE:
        return divide(graph, a, b);
    case Operation::SQUARE:
        return power(graph, a, 2);
    case Operation::CUBE:
        return power(graph, a, 3);
    case Operation::RECIPROCAL:
        return divide(graph, graph.constant(1), a);
    case Operation::SEC:
        return power(graph, graph.make(Op::Cos, a), -1);
    case Operation::CSC:
        return power(graph, graph.make(Op::Sin, a), -1);
    case Operation::COT:
        return power(graph, graph.make(Op::Tan, a), -1);
    default:
        break;
    }
    const auto same = SAME_OPERATIONS.find(operation.getId());
    if (same == SAME_OPERATIONS.end())
        throw Error(FASTNB_UNSUPPORTED, "its expression has the operation '" + operation.getName() + "'");
    return graph.make(same->second, a, b, c);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression
NodeId translate(Graph &graph, const Lepton::ExpressionTreeNode &tree, Semantics semantics,
                 const Lookup &lookUp) {
    std::vector<NodeId> arguments;
    for (const Lepton::ExpressionTreeNode &child : tree.getChildren())
        arguments.push_back(translate(graph, child, semantics, lookUp));
    const Operation &operation = tree.getOperation();
    if (operation.getId() == Operation::VARIABLE || operation.getId() == Operation::CUSTOM)
        return lookUp(operation, arguments);
    return translate(graph, operation, std::move(arguments), semantics);
}

} // namespace fastnb
