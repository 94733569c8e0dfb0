#include "openmm/dispatch/force_impl.h"

#include "openmm/compat/version.h"
#include "openmm/dispatch/dispatch.h"
#include "openmm/force/additions_in_use.h"
#include "openmm/force/custom_terms.h"
#include "openmm/support/error.h"

namespace fastnb {

void FastNonbondedForceImpl::initialize(OpenMM::ContextImpl &context) {
    checkOpenMMVersion();
    checkCustomTerms(getOwner(), context.getSystem());
    NonbondedForceImpl::initialize(context);

    // On a platform that the plugin has not reached, stock's kernel knows only the base class.
    const char *const setting = findAddition(getOwner());
    if (setting != nullptr && findDispatcher(context, getOwner()) == nullptr)
        throw Error(FASTNB_UNSUPPORTED, std::string(setting) + " is not available on the " +
                                            context.getPlatform().getName() +
                                            " platform, where the plugin is not installed");
}

OpenMM::ForceImpl *FastNonbondedForce::createImpl() const {
    // The base class starts to track changed parameters there.
    delete NonbondedForce::createImpl();
    return new FastNonbondedForceImpl(*this);
}

} // namespace fastnb
