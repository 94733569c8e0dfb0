#include "openmm/compat/drude.h"

using OpenMM::DrudeIntegrator;
using OpenMM::DrudeLangevinIntegrator;

namespace fastnb {

// An explicit instantiation may name private members.
template <auto temperature, auto friction, auto drudeTemperature, auto drudeFriction, auto wallDistance,
          auto seed>
struct DrudeAccess {
    friend DrudeSettings readSettings(const DrudeLangevinIntegrator &integrator) {
        return {integrator.*temperature,   integrator.*friction,     integrator.*drudeTemperature,
                integrator.*drudeFriction, integrator.*wallDistance, integrator.*seed};
    }
};
DrudeSettings readSettings(const DrudeLangevinIntegrator &integrator);
template struct DrudeAccess<&DrudeLangevinIntegrator::temperature, &DrudeLangevinIntegrator::friction,
                            &DrudeIntegrator::drudeTemperature, &DrudeLangevinIntegrator::drudeFriction,
                            &DrudeIntegrator::maxDrudeDistance, &DrudeIntegrator::randomNumberSeed>;

DrudeSettings settingsOf(const DrudeLangevinIntegrator &integrator) {
    return readSettings(integrator);
}

} // namespace fastnb
