#include "openmm/force/accelerated_system.h"

#include "openmm/compat/change_class.h"
#include "openmm/force/FastNonbondedForce.h"
#include "openmm/support/forces_of.h"

#include <typeinfo>

namespace fastnb {

bool isAccelerated(const OpenMM::System &system) {
    return !forcesOf<FastNonbondedForce>(system).empty() || hasAccelerationMark(system);
}

bool hasAccelerationMark(const OpenMM::System &system) {
    return !forcesOf<MarkedCustomForce>(system).empty();
}

void setAccelerationMark(OpenMM::System &system) {
    const MarkedCustomForce example("0");
    for (int i = 0; i < system.getNumForces(); i++)
        if (OpenMM::Force &force = system.getForce(i); typeid(force) == typeid(OpenMM::CustomNonbondedForce))
            changeClass(static_cast<OpenMM::CustomNonbondedForce &>(force), example);
}

} // namespace fastnb
