// The kernel that OpenMM gets for a CustomNonbondedForce. Its Context's PairForces say what it does.
#pragma once

#include "openmm/dispatch/assignment.h"
#include "openmm/dispatch/general_kernel.h"

#include <functional>

namespace fastnb {

class PairForces;

class CustomDispatcher : public OpenMM::CalcCustomNonbondedForceKernel {
public:
    using Updater = std::function<void(const OpenMM::CustomNonbondedForce &force, int first, int last)>;

    explicit CustomDispatcher(std::shared_ptr<PairForces> pairForces);

    void initialize(const OpenMM::System &system, const OpenMM::CustomNonbondedForce &owner) override;
    double execute(OpenMM::ContextImpl &caller, bool forces, bool energy) override;
    void copyParametersToContext(OpenMM::ContextImpl &caller, const OpenMM::CustomNonbondedForce &owner,
                                 int firstParticle, int lastParticle) override;

    // One for each route. The kernels are initialized, and a general one is active.
    void useStock(std::unique_ptr<CalcCustomNonbondedForceKernel> kernel, Assignment why);
    void useAbsorbed(Updater updater, Assignment why);
    void useGeneral(std::unique_ptr<GeneralKernel> kernel, Assignment why);
    void setAdvice(std::string advice) { assigned.advice = std::move(advice); }

    const Assignment &assignment() const { return assigned; }
    // Null on the other routes.
    GeneralKernel *general() const { return generalKernel.get(); }
    // Leaves a force on the general route out of evaluations.
    void setMuted(bool muted) const { isMuted = muted; }

    const OpenMM::CustomNonbondedForce *force = nullptr; // may be gone once the Context is made
    int group = 0;                                       // as the Context was made
    bool hasInteractionGroups = false;

private:
    const std::shared_ptr<PairForces> pairForces;
    std::unique_ptr<CalcCustomNonbondedForceKernel> stockKernel;
    std::unique_ptr<GeneralKernel> generalKernel;
    Updater absorbedUpdater;
    Assignment assigned;
    mutable bool isMuted = false;
};

} // namespace fastnb
