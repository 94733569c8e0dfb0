// What a platform's plugin library gives to the public library.
#pragma once

#include "openmm/compat/derivative_stride.h"
#include "openmm/compat/kernel_habits.h"
#include "openmm/compat/stock_kernel.h"
#include "openmm/support/record.h"

#include <openmm/KernelFactory.h>
#include <openmm/internal/ContextImpl.h>
#include <openmm/kernels.h>

#include <array>
#include <memory>
#include <vector>

namespace fastnb {

struct ForceAnalysis {
    double coulomb, lennardJones;
    std::array<OpenMM::Vec3, 3> virial;
    std::vector<OpenMM::Vec3> forces; // in the System's order; those on virtual sites stay there
};

// The parts of a force that are to be evaluated.
struct TermSelection {
    bool direct, reciprocal;
    unsigned couplingGroups; // a mask, for the couplings with a force group of their own
};

// Values of some global parameters, in a row for each state.
struct StateTable {
    const std::vector<std::string> &names;
    const double *values;
    size_t count;
};

class FastKernel : public OpenMM::CalcNonbondedForceKernel {
public:
    explicit FastKernel(const OpenMM::Platform &platform) : CalcNonbondedForceKernel(Name(), platform) {}

    virtual double evaluate(OpenMM::ContextImpl &context, bool forces, bool energy,
                            TermSelection selection) = 0;
    double execute(OpenMM::ContextImpl &context, bool forces, bool energy, bool direct,
                   bool reciprocal) final {
        return evaluate(context, forces, energy, {direct, reciprocal, 0});
    }

    // Straight after an evaluation of these terms' energy: each state's energy less the present one's.
    virtual std::vector<double> energyDifferences(OpenMM::ContextImpl &context, TermSelection selection,
                                                  const StateTable &states) = 0;

    // The record arrives with the engine and the reason for using it filled in.
    virtual void describe(Record &record) = 0;
    // As one that has OpenMM's own kernel do some of its work.
    virtual bool usesStockList() const { return false; }
    virtual void timeStages(bool /*on*/) {}
    // An evaluation apart from the Context's own.
    virtual ForceAnalysis analyze(OpenMM::ContextImpl &context, TermSelection selection) = 0;
};

struct KernelRequest {
    OpenMM::ContextImpl &context;
    const OpenMM::NonbondedForce &force;
    // What the Context's other forces do. compat/kernel_habits.h says more.
    bool stockListInUse, stockOrderInUse, positionsAreShared, chargesAreShared;
};

inline KernelRequest requestFor(OpenMM::ContextImpl &context, const OpenMM::NonbondedForce &force,
                                bool stockListInUse) {
    const unsigned habits = habitsOf(context);
    return {context,
            force,
            stockListInUse,
            stockListInUse || (habits & USES_STOCK_ORDER) != 0,
            (habits & MOVES_POSITIONS) != 0,
            (habits & TAKES_CHARGES) != 0};
}

// For the start of every Context, whatever its forces are.
struct ContextHooks {
    std::unique_ptr<OpenMM::CalcForcesAndEnergyKernel> (*createStock)(OpenMM::ContextImpl &context);
    void (*addDerivativeColumn)(OpenMM::ContextImpl &context, const std::string &name); // on a GPU
};

template <class StockFactory>
constexpr ContextHooks CPU_HOOKS = {createStockKernel<StockFactory, OpenMM::CalcForcesAndEnergyKernel>,
                                    nullptr};
template <class StockFactory, class Platform>
constexpr ContextHooks GPU_HOOKS = {CPU_HOOKS<StockFactory>.createStock,
                                    addDerivativeColumn<typename Platform::PlatformData>};

struct GeneralPath;
struct StepHooks;

struct Adapter {
    const char *platformName;
    bool isGpu;
    ContextHooks hooks;
    std::unique_ptr<OpenMM::CalcNonbondedForceKernel> (*createStock)(OpenMM::ContextImpl &context);
    std::unique_ptr<FastKernel> (*createFast)(const KernelRequest &request);
    // For CustomNonbondedForce, where the platform has a general path.
    std::unique_ptr<OpenMM::CalcCustomNonbondedForceKernel> (*createStockCustom)(
        OpenMM::ContextImpl &context) = nullptr;
    const GeneralPath *general = nullptr;
    // For the rest of a step, and for checkpoints.
    OpenMM::KernelImpl *(*createNamedStock)(const std::string &name, OpenMM::ContextImpl &context) = nullptr;
    const StepHooks *step = nullptr;
};

// Each plugin library defines its own.
extern const Adapter pluginAdapter;

} // namespace fastnb
