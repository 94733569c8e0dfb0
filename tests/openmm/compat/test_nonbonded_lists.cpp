// Fails if a NonbondedForce's lists no longer hold what its getters give, in this order.
#include "openmm/compat/nonbonded_lists.h"

#include "support/check.h"

int main() {
    OpenMM::NonbondedForce force;
    for (int i = 0; i < 3; i++)
        force.addParticle(0, 1, 0);
    force.addException(0, 1, 0, 1, 0);
    force.addException(2, 1, 0, 1, 0);
    const fastnb::ParticleRow &particle = fastnb::particleRowsOf(force)[2];
    const fastnb::ExceptionRow &exception = fastnb::exceptionRowsOf(force)[1];

    force.setParticleParameters(2, 3, 4, 5);
    CHECK(particle.charge == 3 && particle.sigma == 4 && particle.epsilon == 5);
    force.setExceptionParameters(1, 2, 1, 6, 7, 8);
    CHECK(exception.first == 2 && exception.second == 1);
    CHECK(exception.chargeProduct == 6 && exception.sigma == 7 && exception.epsilon == 8);
}
