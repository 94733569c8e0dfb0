// OpenMM's barostats ask for two States in a trial, and use only the difference of their potential energies.
// They tell nobody that the first is theirs, so each one's Impl is given a subclass that does.
#pragma once

#include "openmm/compat/change_class.h"

#include <openmm/internal/ContextImpl.h>
#include <openmm/internal/MonteCarloAnisotropicBarostatImpl.h>
#include <openmm/internal/MonteCarloBarostatImpl.h>
#include <openmm/internal/MonteCarloFlexibleBarostatImpl.h>
#include <openmm/internal/MonteCarloMembraneBarostatImpl.h>

#include <typeinfo>

namespace fastnb {

// A `Scope`, made from the Context, lives for as long as the barostat acts.
template <class Impl, class Scope> class ScopedBarostat : public Impl {
public:
    using Impl::Impl;

    static void adopt(OpenMM::ForceImpl &impl) {
        if (typeid(impl) != typeid(Impl))
            return;
        auto &barostat = static_cast<Impl &>(impl);
        changeClass(barostat, ScopedBarostat(barostat.getOwner()));
    }

    void updateContextState(OpenMM::ContextImpl &context, bool &forcesInvalid) override {
        const Scope scope(context);
        Impl::updateContextState(context, forcesInvalid);
    }
};

template <class Scope> void scopeBarostats(OpenMM::ContextImpl &context) {
    for (OpenMM::ForceImpl *const impl : context.getForceImpls()) {
        ScopedBarostat<OpenMM::MonteCarloBarostatImpl, Scope>::adopt(*impl);
        ScopedBarostat<OpenMM::MonteCarloAnisotropicBarostatImpl, Scope>::adopt(*impl);
        ScopedBarostat<OpenMM::MonteCarloMembraneBarostatImpl, Scope>::adopt(*impl);
        ScopedBarostat<OpenMM::MonteCarloFlexibleBarostatImpl, Scope>::adopt(*impl);
    }
}

} // namespace fastnb
