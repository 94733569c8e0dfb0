#include "openmm/step/bonded_scan.h"

#include "openmm/compat/global_parameters.h"

#include <algorithm>

namespace fastnb {
namespace {

// The states with a column for each of OpenMM's parameters, in its order.
std::vector<double> openmmTable(const StepDevice &device, const StateTable &states) {
    const std::vector<std::string> &names = GlobalParameters::namesIn(device.compute());
    std::vector<double> table(states.count * names.size());
    for (size_t column = 0; column < names.size(); column++) {
        const double present = device.context.getParameter(names[column]);
        const size_t width = states.names.size();
        const auto given =
            size_t(std::find(states.names.begin(), states.names.end(), names[column]) - states.names.begin());
        for (size_t state = 0; state < states.count; state++)
            table[state * names.size() + column] =
                given < width ? states.values[state * width + given] : present;
    }
    return table;
}

} // namespace

std::vector<double> BondedScan::energies(unsigned groups, const StateTable &states) {
    std::vector<double> totals(states.count);
    const std::vector<double> table = openmmTable(device, states);
    if (table.empty())
        return totals;
    if (scan.get() == nullptr) {
        const DeviceBuffer parameters = device.openmmParameters();
        scan.create(term_scan_create, device.stepper(), &parameters);
    }
    GlobalParameters::forgetSent(device.compute());
    device.call(term_scan_run, scan.get(), device.stockTerms(), groups, table.data(), states.count,
                totals.data());
    return totals;
}

} // namespace fastnb
