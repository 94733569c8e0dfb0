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

template <class Kind> double numberIn(const Operation &operation) {
    return static_cast<const Kind &>(operation).getValue();
}

} // namespace

NodeId translate(Graph &graph, const Operation &operation, NodeId a, NodeId b, NodeId c) {
    switch (operation.getId()) {
    case Operation::CONSTANT:
        return graph.constant(numberIn<Operation::Constant>(operation));
    case Operation::ADD_CONSTANT:
        return add(graph, a, numberIn<Operation::AddConstant>(operation));
    case Operation::MULTIPLY_CONSTANT:
        return multiply(graph, a, graph.constant(numberIn<Operation::MultiplyConstant>(operation)));
    case Operation::POWER_CONSTANT:
        return power(graph, a, numberIn<Operation::PowerConstant>(operation));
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

} // namespace fastnb
