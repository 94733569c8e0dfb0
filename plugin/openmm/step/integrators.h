// The kernels of OpenMM's built-in integrators and of CMMotionRemover. Each keeps `integration` alive.
#pragma once

#include "openmm/step/integration.h"

namespace fastnb {

struct BuiltInIntegrator {
    std::string (*kernelName)();
    OpenMM::KernelImpl *(*createKernel)(const BuiltInIntegrator &entry,
                                        const std::shared_ptr<Integration> &integration);
    const char *function; // in integrators.cl
    int solves;           // the function's calls for constraints
    double lagInSteps;    // of its velocities behind the positions, where its kinetic energy allows for that
};

const std::vector<BuiltInIntegrator> &builtInIntegrators();

// Of velocities that lag, it needs the forces and an integrator's values.
UpdateCode kineticEnergyCode(bool lags);

OpenMM::KernelImpl *createCMMotionKernel(std::shared_ptr<Integration> integration);

} // namespace fastnb
