// The plugin for OpenMM's CPU platform, whose own kernel is vectorised and threaded.
#include "openmm/force/additions_in_use.h"
#include "openmm/force/offsets.h"
#include "reference/reference_kernel.h"
#include "reference/replica_checkpoints.h"

#include <CpuKernelFactory.h>
#include <CpuPlatform.h>

#include <optional>

using OpenMM::ContextImpl;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

constexpr auto createStock = createStockKernel<OpenMM::CpuKernelFactory>;
constexpr StockHabits HABITS = {/*largestFftFactor=*/0, /*ljpmeUsesSwitch=*/false, /*onlyBSpline=*/true};

// Stock has no soft cores, and its dispersion correction would miss the soft particles.
NonbondedForce withoutSoftTerms(const NonbondedForce &force, const Model &model) {
    NonbondedForce rest(force);
    rest.setUseDispersionCorrection(false);
    const ModelSpec &spec = model.spec;
    const auto isCoupled = [&](int exception) {
        return model_core_of_pair(&model, spec.exceptions[exception].atoms) > 0;
    };
    for (int rank = 0; rank < model.perturbation.soft_count; rank++) {
        const int particle = model.perturbation.particles[rank];
        rest.setParticleParameters(particle, spec.particles[particle].charge, 0, 0);
    }
    for (int place = 0; place < model.perturbation.changing_count; place++) {
        const int index = model.perturbation.exceptions[place];
        const auto &[atoms, own] = spec.exceptions[index];
        if (isCoupled(index)) // no term, but not an exclusion either, which no update could change
            rest.setExceptionParameters(index, atoms[0], atoms[1], own.charge, 0, 1);
    }
    for (const OffsetEntry &offset : particleOffsetsOf(force))
        if (model_is_soft(&model, offset.target))
            rest.setParticleParameterOffset(offset.index, offset.parameter, offset.target, offset.charge, 0,
                                            0);
    for (const OffsetEntry &offset : exceptionOffsetsOf(force))
        if (isCoupled(offset.target))
            rest.setExceptionParameterOffset(offset.index, offset.parameter, offset.target, offset.charge, 0,
                                             0);
    return rest;
}

// Stock's kernel, refusing the input that this plugin refuses on other platforms. The reference code adds
// what it lacks for free-energy work.
class SharedKernel final : public ReferenceKernel {
public:
    explicit SharedKernel(const KernelRequest &request)
        : ReferenceKernel(request, HABITS), stock(createStock(request.context)),
          isAlchemical(findAlchemy(request.force) != nullptr) {}

    void initialize(const OpenMM::System &system, const NonbondedForce &force) override {
        const auto rest = restOf(force);
        stock->initialize(system, rest ? *rest : force);
    }

    double evaluate(ContextImpl &context, bool forces, bool energy, TermSelection selection) override {
        model.readGlobals(context);
        const double rest =
            isAlchemical ? evaluateWith(reference_complete, context, forces, energy, selection) : 0;
        return rest + stock->execute(context, forces, energy, selection.direct, selection.reciprocal);
    }

    void copyParametersToContext(ContextImpl &context, const NonbondedForce &force, int firstParticle,
                                 int lastParticle, int firstException, int lastException) override {
        model.update(force, firstParticle, lastParticle);
        const auto rest = restOf(force);
        stock->copyParametersToContext(context, rest ? *rest : force, firstParticle, lastParticle,
                                       firstException, lastException);
    }

    void getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override {
        stock->getPMEParameters(alpha, nx, ny, nz);
    }

    void getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override {
        stock->getLJPMEParameters(alpha, nx, ny, nz);
    }

    bool usesStockList() const override { return model.get()->spec.method != METHOD_NO_CUTOFF; }

    void describe(Record &record) override {
        if (isAlchemical) {
            ReferenceKernel::describe(record);
            record.texts["reason"] += "; OpenMM's own kernel computes what it can, faster";
            return;
        }
        record.texts["engine"] = "openmm";
        record.texts["reason"] = "on the CPU platform OpenMM's own kernel computes the same, faster";
    }

private:
    std::optional<NonbondedForce> restOf(const NonbondedForce &force) const {
        return isAlchemical ? std::optional(withoutSoftTerms(force, *model.get())) : std::nullopt;
    }

    std::unique_ptr<CalcNonbondedForceKernel> stock;
    const bool isAlchemical;
};

std::unique_ptr<FastKernel> createFast(const KernelRequest &request) {
    if (findPotentialAddition(request.force) != nullptr)
        return createReferenceKernel(request);
    return std::make_unique<SharedKernel>(request);
}

// This platform has generators of its own too.
class CpuCheckpoints final : public ReplicaCheckpoints<OpenMM::CpuKernelFactory> {
public:
    using ReplicaCheckpoints::ReplicaCheckpoints;

private:
    void branchOff(ContextImpl &context, std::uint32_t seed) override {
        ReplicaCheckpoints::branchOff(context, seed);
        OpenMM::CpuPlatform::PlatformData &platform = OpenMM::CpuPlatform::getPlatformData(context);
        platform.random.~CpuRandom(); // which lets nobody seed it twice
        new (&platform.random) OpenMM::CpuRandom;
        platform.random.initialize(int(seed), platform.threads.getNumThreads());
    }
};

} // namespace

const Adapter pluginAdapter = {
    "CPU",
    false,
    CPU_HOOKS<OpenMM::CpuKernelFactory>,
    createStock,
    createFast,
    createStockKernel<OpenMM::CpuKernelFactory, OpenMM::CalcCustomNonbondedForceKernel>,
    nullptr,
    createNamedStockKernel<OpenMM::CpuKernelFactory>,
    &CHECKPOINT_HOOKS<CpuCheckpoints>};

} // namespace fastnb
