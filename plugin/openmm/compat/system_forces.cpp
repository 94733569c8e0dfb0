#include "openmm/compat/system_forces.h"

namespace fastnb {
namespace {

// An explicit instantiation may name a private member, so the compiler checks its name and type.
using ForceList = std::vector<OpenMM::Force *> OpenMM::System::*;
ForceList forceList();

template <ForceList member> struct ForceListAccess {
    friend ForceList forceList() { return member; }
};
template struct ForceListAccess<&OpenMM::System::forces>;

} // namespace

std::vector<OpenMM::Force *> &forceListOf(OpenMM::System &system) {
    return system.*forceList();
}

} // namespace fastnb
