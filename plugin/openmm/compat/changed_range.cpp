#include "openmm/compat/changed_range.h"

using OpenMM::CustomNonbondedForce;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

int contextCountOf(const NonbondedForce &force);
int contextCountOf(const CustomNonbondedForce &force);

// An explicit instantiation may name a private member.
template <class Force, auto count> struct CountAccess {
    friend int contextCountOf(const Force &force) { return force.*count; }
};
template struct CountAccess<NonbondedForce, &NonbondedForce::numContexts>;
template struct CountAccess<CustomNonbondedForce, &CustomNonbondedForce::numContexts>;

} // namespace

bool tracksChanges(const NonbondedForce &force) {
    return contextCountOf(force) > 0;
}

bool tracksChanges(const CustomNonbondedForce &force) {
    return contextCountOf(force) > 0;
}

} // namespace fastnb
