// OpenMM tells a plugin neither when a Context is complete nor when it ends. But it initializes an Impl that
// is appended to the Context's list after all the forces, and deletes it with them.
#pragma once

#include <openmm/Force.h>
#include <openmm/internal/ContextImpl.h>
#include <openmm/internal/ForceImpl.h>

#include <memory>

namespace fastnb {

// It computes nothing.
class LastImpl : public OpenMM::ForceImpl {
public:
    // From the factory of CalcForcesAndEnergyKernel, which is called before any force is initialized.
    static void append(OpenMM::ContextImpl &context, std::unique_ptr<LastImpl> impl) {
        context.getForceImpls().push_back(impl.get());
        impl.release(); // NOLINT(bugprone-unused-return-value): the Context owns it now
    }

    // Null if none of this class was appended.
    template <class Impl> static Impl *find(const OpenMM::ContextImpl &context) {
        const std::vector<OpenMM::ForceImpl *> &impls = context.getForceImpls();
        for (auto impl = impls.rbegin(); impl != impls.rend(); ++impl)
            if (auto *const found = dynamic_cast<Impl *>(*impl))
                return found;
        return nullptr;
    }

    const OpenMM::Force &getOwner() const final { return owner; }
    void updateContextState(OpenMM::ContextImpl & /*context*/, bool & /*forcesInvalid*/) override {}
    double calcForcesAndEnergy(OpenMM::ContextImpl & /*context*/, bool /*forces*/, bool /*energy*/,
                               int /*groups*/) final {
        return 0;
    }
    std::map<std::string, double> getDefaultParameters() final { return {}; }
    std::vector<std::string> getKernelNames() final { return {}; }

private:
    struct NoForce : OpenMM::Force {
        OpenMM::ForceImpl *createImpl() const override { return nullptr; }
        bool usesPeriodicBoundaryConditions() const override { return false; }
    };

    NoForce owner;
};

} // namespace fastnb
