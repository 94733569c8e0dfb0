// What each operation of the graph means.
#include "openmm/expression/graph.h"

#include <cmath>
#include <cstddef>

namespace fastnb {
namespace {

double integerPower(double base, int exponent) {
    double result = 1;
    if (exponent < 0)
        base = 1 / base;
    for (int rest = std::abs(exponent); rest > 0; rest /= 2) {
        if (rest % 2 == 1)
            result *= base;
        base *= base;
    }
    return result;
}

// Lepton compiles to the processor's instructions. Given a NaN, ARM's give NaN, and x86's give the second
// argument. On other processors it calls std::min and std::max, which give the first.
double hostChoice(double a, double b, bool isFirstBetter, [[maybe_unused]] bool isSecondBetter) {
#if defined(__x86_64__)
    return isFirstBetter ? a : b;
#elif defined(__aarch64__)
    return isFirstBetter || std::isnan(a) ? a : b;
#else
    return isSecondBetter && !isFirstBetter ? b : a;
#endif
}

} // namespace

double compute(const Node &node, double a, double b, double c, const double *tables) {
    // clang-format off
    switch (node.op) {
    case Op::Load: return tables[node.index + std::ptrdiff_t(node.value * a)];
    case Op::IntegerPower: return integerPower(a, node.index);
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: case Op::Quotient: return a / b;
    case Op::Negate: return -a;
    case Op::Power: return std::pow(a, b);
    case Op::Reciprocal: return 1 / a;
    case Op::Sqrt: return std::sqrt(a);
    case Op::InverseRoot: return 1 / std::sqrt(a);
    case Op::Exp: return std::exp(a);
    case Op::Exp2: return std::exp2(a);
    case Op::Log: return std::log(a);
    case Op::Log2: return std::log2(a);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Erf: return std::erf(a);
    case Op::Erfc: return std::erfc(a);
    case Op::Step: return a >= 0 ? 1 : 0;
    case Op::Delta: return a == 0 ? 1 : 0;
    case Op::Min: return std::fmin(a, b);
    case Op::Max: return std::fmax(a, b);
    case Op::HostMin: return hostChoice(a, b, a < b, b < a);
    case Op::HostMax: return hostChoice(a, b, a > b, b > a);
    case Op::Abs: return std::fabs(a);
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::ToFloat: return float(a);
    case Op::Select: return a != 0 ? b : c;
    default: return node.value;
    }
    // clang-format on
}

} // namespace fastnb
