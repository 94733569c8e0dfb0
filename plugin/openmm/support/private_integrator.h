// Marks a Context of this library's own making, which takes no step and is never reported to the user.
#pragma once

#include <openmm/VerletIntegrator.h>

namespace fastnb {

class PrivateIntegrator : public OpenMM::VerletIntegrator {
public:
    PrivateIntegrator() : VerletIntegrator(1) {}
};

} // namespace fastnb
