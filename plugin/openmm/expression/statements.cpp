#include "openmm/expression/statements.h"

#include <charconv>
#include <cmath>
#include <limits>

namespace fastnb {
namespace {

// A division is a short routine on a GPU, and most functions are long ones. A sine first reduces its angle.
constexpr int SHORT_ROUTINE = 5, LONG_ROUTINE = 15;

struct Pattern {
    const char *text; // a digit after $ stands for that argument, and # for the node's index
    int size = 1;
};

// As hostChoice in arithmetic.cpp.
#if defined(__x86_64__)
#define HOST_CHOICE(better) "$0 " better " $1 ? $0 : $1"
#elif defined(__aarch64__)
#define HOST_CHOICE(better) "$0 " better " $1 || isnan($0) ? $0 : $1"
#else
#define HOST_CHOICE(better) "$1 " better " $0 ? $1 : $0"
#endif

const std::map<Op, Pattern> PATTERNS = {{Op::Add, {"$0 + $1"}},
                                        {Op::Subtract, {"$0 - $1"}},
                                        {Op::Multiply, {"$0 * $1"}},
                                        {Op::Divide, {"$0 / $1", SHORT_ROUTINE}},
                                        {Op::Quotient, {"quotient($0, $1, $2)", SHORT_ROUTINE}},
                                        {Op::Negate, {"-$0"}},
                                        {Op::Power, {"pow($0, $1)", 2 * LONG_ROUTINE}},
                                        {Op::Reciprocal, {"REAL(1.0) / $0", SHORT_ROUTINE}},
                                        {Op::Sqrt, {"sqrt($0)", SHORT_ROUTINE}},
                                        {Op::InverseRoot, {"inverse_root($0)"}},
                                        {Op::Exp, {"exp($0)", LONG_ROUTINE}},
                                        {Op::Exp2, {"exp2($0)", SHORT_ROUTINE}},
                                        {Op::Log, {"log($0)", LONG_ROUTINE}},
                                        {Op::Log2, {"log2($0)", LONG_ROUTINE}},
                                        {Op::Sin, {"sin($0)", 2 * LONG_ROUTINE}},
                                        {Op::Cos, {"cos($0)", 2 * LONG_ROUTINE}},
                                        {Op::Tan, {"tan($0)", 2 * LONG_ROUTINE}},
                                        {Op::Asin, {"asin($0)", LONG_ROUTINE}},
                                        {Op::Acos, {"acos($0)", LONG_ROUTINE}},
                                        {Op::Atan, {"atan($0)", LONG_ROUTINE}},
                                        {Op::Sinh, {"sinh($0)", LONG_ROUTINE}},
                                        {Op::Cosh, {"cosh($0)", LONG_ROUTINE}},
                                        {Op::Tanh, {"tanh($0)", LONG_ROUTINE}},
                                        {Op::Erf, {"erf($0)", LONG_ROUTINE}},
                                        {Op::Erfc, {"erfc($0)", LONG_ROUTINE}},
                                        {Op::Atan2, {"atan2($0, $1)", LONG_ROUTINE}},
                                        {Op::Step, {"$0 >= 0 ? REAL(1.0) : REAL(0.0)"}},
                                        {Op::Delta, {"$0 == 0 ? REAL(1.0) : REAL(0.0)"}},
                                        {Op::Min, {"fmin($0, $1)"}},
                                        {Op::Max, {"fmax($0, $1)"}},
                                        {Op::Abs, {"fabs($0)"}},
                                        {Op::Floor, {"floor($0)"}},
                                        {Op::Ceil, {"ceil($0)"}},
                                        {Op::HostMin, {HOST_CHOICE("<")}},
                                        {Op::HostMax, {HOST_CHOICE(">")}},
                                        {Op::IntegerPower, {"integer_power($0, #)", SHORT_ROUTINE}},
                                        {Op::ToFloat, {"(float)$0"}},
                                        {Op::Select, {"$0 != 0 ? $1 : $2"}}};

// Compilers refuse a literal outside a float's range.
bool isLiteral(const Node &node) {
    const double size = std::fabs(node.value);
    return node.op == Op::Constant && (size == 0 || (size >= std::numeric_limits<float>::min() &&
                                                     size <= std::numeric_limits<float>::max()));
}

// A spline's coefficients are named in fours, so that the compiler may load them at once.
std::string loadPattern(const char *tables, int start, int cellSize) {
    if (tables != nullptr)
        return tables + ("[" + std::to_string(start)) + " + " + std::to_string(cellSize) + " * (int)$0]";
    if (cellSize == 1)
        return "tables[" + std::to_string(start) + " + (int)$0]";
    return "((GLOBAL const real4 *)tables)[" + std::to_string(start / 4) + " + " +
           std::to_string(cellSize / 4) + " * (int)$0]." + "xyzw"[start % 4];
}

} // namespace

std::string literal(double value) {
    char digits[32];
    const auto written = std::to_chars(digits, digits + sizeof digits, value, std::chars_format::scientific);
    return "(" + std::string(digits, written.ptr) + ")";
}

std::string Statements::nameOf(NodeId id) {
    const Node node = graph[id];
    if (type.literal != nullptr && isLiteral(node))
        return type.literal + literal(node.value);
    if (names.count(id) == 0) {
        std::string expression = input(id);
        const int size = !expression.empty() || node.op == Op::Load ? 1 : PATTERNS.at(node.op).size;
        if (expression.empty())
            expression = expressionOf(node);
        const std::string name = "t" + std::to_string(nameCount++);
        write("const " + std::string(type.name) + " " + name + " = " + expression + ";", size);
        names[id] = name;
    }
    return names[id];
}

std::string Statements::expressionOf(const Node &node) {
    std::string text = node.op == Op::Load ? loadPattern(type.tables, node.index, int(node.value))
                       : node.op == Op::Multiply && type.product != nullptr ? type.product
                                                                            : PATTERNS.at(node.op).text;
    if (const size_t at = text.find('#'); at != std::string::npos)
        text.replace(at, 1, std::to_string(node.index));
    for (size_t at = text.find('$'); at != std::string::npos; at = text.find('$'))
        text.replace(at, 2, nameOf(node.arguments[text[at + 1] - '0']));
    return text;
}

} // namespace fastnb
