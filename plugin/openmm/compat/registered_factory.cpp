#include "openmm/compat/registered_factory.h"

namespace fastnb {

using Factories = std::map<std::string, OpenMM::KernelFactory *>;

// An explicit instantiation may name private members.
template <auto member> struct FactoryAccess {
    friend const Factories &factoriesOf(const OpenMM::Platform &platform) { return platform.*member; }
};
const Factories &factoriesOf(const OpenMM::Platform &platform);
template struct FactoryAccess<&OpenMM::Platform::kernelFactories>;

const OpenMM::KernelFactory *registeredFactory(const OpenMM::Platform &platform, const std::string &name) {
    const Factories &factories = factoriesOf(platform);
    const auto found = factories.find(name);
    return found == factories.end() ? nullptr : found->second;
}

} // namespace fastnb
