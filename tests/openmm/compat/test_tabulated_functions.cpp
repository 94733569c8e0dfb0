// Fails if a copy of a table no longer keeps its values, its periodicity and its count of updates.
#include "openmm/compat/tabulated_functions.h"

#include "support/check.h"

#include <array>
#include <cstring>
#include <memory>

namespace {

template <class Kind, class... Arguments> void checkCopy(bool isPeriodic, Kind &table, Arguments... update) {
    const std::unique_ptr<OpenMM::TabulatedFunction> copy(table.Copy());
    table.setFunctionParameters(update...);
    table.setFunctionParameters(update...);
    fastnb::assignTable(*copy, table);
    CHECK(*copy == table && copy->getUpdateCount() == table.getUpdateCount());
    CHECK(fastnb::isPeriodicTable(*copy) == isPeriodic && fastnb::isPeriodicTable(table) == isPeriodic);
}

// In memory that is not zero, which shows through the members that OpenMM leaves unset.
template <class Kind, class... Sizes> void checkDiscrete(Sizes... sizes) {
    alignas(Kind) std::array<char, sizeof(Kind)> memory;
    std::memset(memory.data(), 1, memory.size());
    auto *const table = new (memory.data()) Kind(sizes..., {1, 2});
    checkCopy(false, *table, sizes..., std::vector<double>{3, 4});
    table->~Kind();
}

} // namespace

int main() {
    for (const bool isPeriodic : {false, true}) {
        OpenMM::Continuous1DFunction line({1, 2, 1}, 0, 1, isPeriodic);
        checkCopy(isPeriodic, line, std::vector<double>{1, 3, 1}, 0., 2.);
    }
    checkDiscrete<OpenMM::Discrete1DFunction>();
    checkDiscrete<OpenMM::Discrete2DFunction>(2, 1);
    checkDiscrete<OpenMM::Discrete3DFunction>(1, 1, 2);
}
