// The kernel that OpenMM gets for a NonbondedForce. Its Context's PairForces say what it does.
#pragma once

#include "openmm/compat/context_impl.h"
#include "openmm/dispatch/adapter.h"
#include "openmm/dispatch/assignment.h"

#include <functional>

namespace fastnb {

constexpr int ALL_GROUPS = -1;

class PairForces;

class Dispatcher : public OpenMM::CalcNonbondedForceKernel {
public:
    using Updater =
        std::function<void(const OpenMM::NonbondedForce &force, int firstParticle, int lastParticle)>;

    explicit Dispatcher(std::shared_ptr<PairForces> pairForces);

    void initialize(const OpenMM::System &system, const OpenMM::NonbondedForce &owner) override;
    double execute(OpenMM::ContextImpl &caller, bool forces, bool energy, bool direct,
                   bool reciprocal) override;
    void copyParametersToContext(OpenMM::ContextImpl &caller, const OpenMM::NonbondedForce &owner,
                                 int firstParticle, int lastParticle, int firstException,
                                 int lastException) override;
    void getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override;
    void getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override;

    // The kernels are initialized. Ours may replace an earlier one.
    void useStock(std::unique_ptr<CalcNonbondedForceKernel> stock, Assignment why);
    void useOwn(std::unique_ptr<FastKernel> own, Assignment why);
    // For a kernel that does not read the user's force.
    void redirectUpdates(Updater to) { updater = std::move(to); }

    const Assignment &assignment() const { return assigned; }
    FastKernel *ownKernel() const { return fastKernel; }
    bool ownKernelUsesStockList() const { return fastKernel != nullptr && fastKernel->usesStockList(); }
    void describe(Record &record) const;
    void timeStages(bool on) const;
    bool canAnalyze() const { return fastKernel != nullptr; }
    // Of the parts of the force that are in this mask of force groups. Call prepareAnalysis first.
    ForceAnalysis analyze(int groups) const;
    // Where it can analyze: FastKernel::energyDifferences, and leaving the force out of evaluations.
    std::vector<double> energyDifferences(int groups, const StateTable &states) const;
    void setMuted(bool muted) const { isMuted = muted; }

    OpenMM::ContextImpl &context;
    const OpenMM::NonbondedForce *force = nullptr;

private:
    TermSelection selectionIn(int groups) const;

    const std::shared_ptr<PairForces> pairForces;
    std::unique_ptr<CalcNonbondedForceKernel> kernel;
    FastKernel *fastKernel = nullptr; // the same kernel, if it is ours
    Updater updater;
    Assignment assigned;
    unsigned directGroups = 0, reciprocalGroups = 0, couplingGroups = 0; // masks, as the Context was made
    mutable bool isMuted = false, isTimed = false;
};

// A mask of the force groups in which a force has terms.
unsigned forceGroupsOf(const OpenMM::Force &force);

// Among the initialized ones; null if there is none.
const Dispatcher *findDispatcher(const OpenMM::ContextImpl &context, const OpenMM::NonbondedForce &force);

} // namespace fastnb
