// Fails if a force no longer starts to track its changes when a Context is made of it.
#include "openmm/compat/changed_range.h"

#include <OpenMM.h>

#include "support/check.h"

int main() try {
    auto *const nonbonded = new OpenMM::NonbondedForce;
    auto *const custom = new OpenMM::CustomNonbondedForce("r");
    OpenMM::System system;
    system.addParticle(1);
    system.addForce(nonbonded);
    system.addForce(custom);
    nonbonded->addParticle(0, 1, 0);
    custom->addParticle();
    CHECK(!fastnb::tracksChanges(*nonbonded) && !fastnb::tracksChanges(*custom));
    OpenMM::VerletIntegrator integrator(1);
    const OpenMM::Context context(system, integrator, OpenMM::Platform::getPlatform("Reference"));
    CHECK(fastnb::tracksChanges(*nonbonded) && fastnb::tracksChanges(*custom));
    return EXIT_SUCCESS;
} catch (const std::exception &error) {
    FAIL("%s", error.what());
}
