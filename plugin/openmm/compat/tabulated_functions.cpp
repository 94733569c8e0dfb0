#include "openmm/compat/tabulated_functions.h"

using namespace OpenMM;

namespace fastnb {
namespace {

struct Members : TabulatedFunction {
    using TabulatedFunction::updateCount;
};

template <class... Kinds> bool isOneOf(const TabulatedFunction &function) {
    return ((dynamic_cast<const Kinds *>(&function) != nullptr) || ...);
}

template <class Kind> void assignContinuous(TabulatedFunction &to, const TabulatedFunction &from) {
    if (auto *const target = dynamic_cast<Kind *>(&to))
        *target = dynamic_cast<const Kind &>(from);
}

template <class Kind, class... Sizes>
void assignDiscrete(TabulatedFunction &to, const TabulatedFunction &from, Sizes... sizes) {
    if (auto *const target = dynamic_cast<Kind *>(&to)) {
        std::vector<double> values;
        dynamic_cast<const Kind &>(from).getFunctionParameters(sizes..., values);
        target->setFunctionParameters(sizes..., values);
        to.*&Members::updateCount = from.getUpdateCount();
    }
}

} // namespace

bool isPeriodicTable(const TabulatedFunction &function) {
    return isOneOf<Continuous1DFunction, Continuous2DFunction, Continuous3DFunction>(function) &&
           function.getPeriodic();
}

void assignTable(TabulatedFunction &to, const TabulatedFunction &from) {
    assignContinuous<Continuous1DFunction>(to, from);
    assignContinuous<Continuous2DFunction>(to, from);
    assignContinuous<Continuous3DFunction>(to, from);
    assignDiscrete<Discrete1DFunction>(to, from);
    assignDiscrete<Discrete2DFunction>(to, from, 0, 0);
    assignDiscrete<Discrete3DFunction>(to, from, 0, 0, 0);
}

} // namespace fastnb
