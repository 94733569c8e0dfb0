#include "openmm/step/all_pairs_terms.h"

#include "openmm/bridge/model_kernel.h"
#include "openmm/compat/kept_alive.h"
#include "openmm/gpu/force_info.h"
#include "openmm/gpu/gpu_kernel.h"

extern "C" {
#include "model/constant_terms.h"
}

#include <openmm/common/ComputeForceInfo.h>
#include <openmm/common/NonbondedUtilities.h>

using OpenMM::ContextImpl;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

// Tells OpenMM which molecules it may swap. It owns nothing, because OpenMM runs no destructor of it.
class SolventInfo final : public OpenMM::ComputeForceInfo {
public:
    explicit SolventInfo(const BornModel &solvent) : solvent(solvent) {}

    bool areParticlesIdentical(int first, int second) override { return solvent.areAlike(first, second); }

private:
    const BornModel &solvent;
};

} // namespace

// The parameters stay in the particles' order, as stock's do. So after an update, OpenMM must undo the swaps
// of molecules that now differ.
class AllPairsTerms::DirectKernel final : public ModelKernel {
public:
    DirectKernel(const KernelRequest &request, std::shared_ptr<AllPairsTerms> all)
        : ModelKernel(request, {}), all(std::move(all)), device(this->all->device),
          chargesAreShared(request.chargesAreShared) {}

    ~DirectKernel() override { all->directGroups = 0; } // OpenMM's may take its place

    void initialize(const OpenMM::System & /*system*/, const NonbondedForce &force) override {
        all->joinOpenMM(force);
        all->model = model.share();
        all->directGroups = 1U << force.getForceGroup();
        addForceInfo(device.compute(), model.share());
        ownsCharges = model_largest_source(model.get(), SOURCE_CHARGE) > 0 && !chargesAreShared &&
                      device.compute().requestPosqCharges();
        storeCharges();
    }

    double evaluate(ContextImpl & /*context*/, bool forces, bool energy, TermSelection selection) override {
        if (!selection.direct || !(forces || energy))
            return 0;
        evaluations++;
        const Request request = {device.runtime().box(), forces, energy, true, false, 0};
        return energy ? model_constant_energy(model.get(), &request) : 0;
    }

    void copyParametersToContext(ContextImpl & /*context*/, const NonbondedForce &force, int firstParticle,
                                 int lastParticle, int /*firstException*/, int /*lastException*/) override {
        device.launchQueuedSteps();
        model.update(force, firstParticle, lastParticle);
        if (all->onDevice.get() != nullptr)
            device.call(all_pairs_update_model, all->onDevice.get(), model.get());
        const DeviceSelector selector(device.compute());
        device.compute().invalidateMolecules();
        storeCharges();
    }

    // It has no offsets.
    std::vector<double> energyDifferences(ContextImpl & /*context*/, TermSelection /*selection*/,
                                          const StateTable &states) override {
        return std::vector<double>(states.count);
    }

    ForceAnalysis analyze(ContextImpl & /*context*/, TermSelection /*selection*/) override {
        throw Error(FASTNB_UNSUPPORTED, "the kernels for all pairs have no virial or energy terms; call "
                                        "accelerate before the Context is made");
    }

    void describe(Record &record) override {
        ModelKernel::describe(record);
        EngineReport report = device.runtime().devices()[0]->report();
        report.evaluations = evaluations;
        describeWork(report, showsStages, record);
    }

    void timeStages(bool on) override {
        showsStages = showsStages || on;
        device.runtime().timeStages(on);
    }

private:
    void storeCharges() const {
        if (ownsCharges)
            storeChargesInOpenMM(device.compute(), *model.get());
    }

    const std::shared_ptr<AllPairsTerms> all;
    StepDevice &device;
    const bool chargesAreShared;
    bool ownsCharges = false, showsStages = false;
    long long evaluations = 0;
};

template <class Base, class Force> class AllPairsTerms::SolventKernel final : public Base {
public:
    explicit SolventKernel(std::shared_ptr<AllPairsTerms> all)
        : Base(Base::Name(), all->device.context.getPlatform()), all(std::move(all)),
          device(this->all->device), solvent(this->all->choice.solvent) {}

    void initialize(const OpenMM::System & /*system*/, const Force &force) override {
        all->joinOpenMM(force);
        all->solventGroups = 1U << force.getForceGroup();
        keepAlive(device.compute(), solvent);
        device.compute().addForce(info = new SolventInfo(*solvent));
    }

    double execute(ContextImpl & /*context*/, bool /*forces*/, bool /*energy*/) override { return 0; }

    void copyParametersToContext(ContextImpl & /*context*/, const Force &force) override {
        solvent->update(force);
        const Solvent updated = solvent->solvent();
        if (all->onDevice.get() != nullptr)
            device.call(all_pairs_update_solvent, all->onDevice.get(), &updated);
        const DeviceSelector selector(device.compute());
        device.compute().invalidateMolecules(info, true, false);
    }

private:
    const std::shared_ptr<AllPairsTerms> all;
    StepDevice &device;
    const std::shared_ptr<BornModel> solvent;
    SolventInfo *info = nullptr; // OpenMM owns it
};

AllPairsTerms::AllPairsTerms(StepDevice &device)
    : device(device), choice(chooseAllPairs(device.context)), onDevice(device) {
    device.assignments.insert(choice.assignments.begin(), choice.assignments.end());
}

OpenMM::KernelImpl *AllPairsTerms::createKernel(const std::string &name,
                                                std::shared_ptr<AllPairsTerms> terms) {
    using OpenMM::CalcCustomGBForceKernel, OpenMM::CalcGBSAOBCForceKernel;
    const AllPairsChoice &choice = terms->choice;
    if (choice.nonbonded != nullptr && name == OpenMM::CalcNonbondedForceKernel::Name()) {
        const KernelRequest request = requestFor(terms->device.context, *choice.nonbonded, false);
        return new DirectKernel(request, std::move(terms));
    }
    if (choice.solvent && name == CalcGBSAOBCForceKernel::Name())
        return new SolventKernel<CalcGBSAOBCForceKernel, OpenMM::GBSAOBCForce>(std::move(terms));
    if (choice.solvent && name == CalcCustomGBForceKernel::Name())
        return new SolventKernel<CalcCustomGBForceKernel, OpenMM::CustomGBForce>(std::move(terms));
    return nullptr;
}

// With a cutoff, OpenMM then reorders the atoms and looks for a NaN, as it does for its own kernels.
template <class Force> void AllPairsTerms::joinOpenMM(const Force &force) const {
    device.compute().getNonbondedUtilities().addInteraction(choice.range.cutoff > 0, choice.range.isPeriodic,
                                                            false, force.getCutoffDistance(), {}, "",
                                                            force.getForceGroup(), false, true);
}

void AllPairsTerms::select(unsigned groups) {
    const unsigned terms = ((groups & directGroups) != 0 ? ALL_PAIRS_DIRECT : 0) |
                           ((groups & solventGroups) != 0 ? ALL_PAIRS_SOLVENT : 0);
    if (terms == 0)
        return;
    if (onDevice.get() == nullptr) {
        const Solvent solvent = choice.solvent ? choice.solvent->solvent() : Solvent{};
        const AllPairsSetup setup = {model.get(), choice.solvent ? &solvent : nullptr, choice.range.cutoff,
                                     choice.range.isPeriodic};
        onDevice.create(all_pairs_create, device.coreRuntime(), &setup);
    }
    check(all_pairs_select(onDevice.get(), terms));
}

} // namespace fastnb
