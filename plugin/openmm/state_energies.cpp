#include "openmm/state_energies.h"

#include "openmm/dispatch.h"

namespace fastnb {

std::vector<double> computeStateEnergies(OpenMM::Context &context, const std::vector<std::string> &names,
                                         const double *values, int count, int groups) {
    const auto present = context.getParameters();
    std::vector<double> energies;
    for (int state = 0; state < count; state++) {
        for (const std::string &name : names)
            context.setParameter(name, *values++);
        energies.push_back(implOf(context).calcForcesAndEnergy(false, true, groups));
    }
    for (const std::string &name : names)
        context.setParameter(name, present.at(name));
    return energies;
}

} // namespace fastnb
