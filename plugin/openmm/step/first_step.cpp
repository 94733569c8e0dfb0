#include "openmm/step/first_step.h"

extern "C" {
#include "runtime/reserve.h"
}

#include <openmm/NonbondedForce.h>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

int meshesOf(const OpenMM::System &system) {
    int meshes = 0;
    for (int i = 0; i < system.getNumForces(); i++)
        if (const auto *const force = dynamic_cast<const NonbondedForce *>(&system.getForce(i))) {
            const auto method = force->getNonbondedMethod();
            meshes += method == NonbondedForce::LJPME ? 2 : int(method == NonbondedForce::PME);
        }
    return meshes;
}

} // namespace

std::shared_ptr<void> reserveForFirstStep(const std::shared_ptr<StepDevice> &device) {
    const OpenMM::System &system = device->context.getSystem();
    OpenMM::Vec3 a, b, c;
    system.getDefaultPeriodicBoxVectors(a, b, c);
    Reserve *reserve = nullptr;
    device->call(reserve_create, device->coreRuntime(), a[0] * b[1] * c[2], meshesOf(system), &reserve);
    return {reserve, [device](Reserve *held) {
                const DeviceSelector selector(device->compute());
                reserve_destroy(held);
            }};
}

} // namespace fastnb
