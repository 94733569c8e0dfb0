#include "openmm/step/all_pairs_choice.h"

#include "openmm/compat/kernel_habits.h"
#include "openmm/force/FastNonbondedForce.h"
#include "openmm/support/error.h"

extern "C" {
#include "all_pairs/layout.h"
}

#include <openmm/kernels.h>

using OpenMM::CustomGBForce;
using OpenMM::Force;
using OpenMM::GBSAOBCForce;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

void refuseIf(bool isSo, const std::string &reason) {
    if (isSo)
        throw Error(FASTNB_UNSUPPORTED, reason);
}

template <class Class> PairRange rangeOf(const Class &force) {
    const bool hasCutoff = force.getNonbondedMethod() != Class::NoCutoff;
    refuseIf(hasCutoff && !(force.getCutoffDistance() > 0), "its cutoff is not positive");
    return {hasCutoff ? force.getCutoffDistance() : 0, force.usesPeriodicBoundaryConditions()};
}

// Null unless the force has just this kernel, which a subclass need not.
template <class Class, class Kernel> const Class *asForceOf(OpenMM::ForceImpl &impl) {
    return impl.getKernelNames() == std::vector{Kernel::Name()}
               ? dynamic_cast<const Class *>(&impl.getOwner())
               : nullptr;
}

class Chooser {
public:
    explicit Chooser(OpenMM::ContextImpl &context)
        : atoms(context.getSystem().getNumParticles()), listIsInUse(needsStockList(context.getIntegrator())) {
        for (OpenMM::ForceImpl *const impl : context.getForceImpls()) {
            if (const auto *const force = asForceOf<NonbondedForce, OpenMM::CalcNonbondedForceKernel>(*impl))
                nonbonded.push_back(force);
            else if (asForceOf<GBSAOBCForce, OpenMM::CalcGBSAOBCForceKernel>(*impl) != nullptr ||
                     asForceOf<CustomGBForce, OpenMM::CalcCustomGBForceKernel>(*impl) != nullptr)
                solvents.push_back(&impl->getOwner());
            else if (dynamic_cast<const OpenMM::CustomNonbondedForce *>(&impl->getOwner()) == nullptr)
                listIsInUse = listIsInUse || needsStockList(*impl);
        }
    }

    AllPairsChoice run() {
        for (const Force *const force : solvents)
            assign(*force, [&] { takeSolvent(*force); });
        for (const NonbondedForce *const force : nonbonded)
            assign(*force, [&] { takeNonbonded(*force); });
        return choice;
    }

private:
    // `take` throws the reason if it can't.
    template <class Take> void assign(const Force &force, Take take) try {
        checkSize(ALL_PAIRS_MAX_ATOMS);
        take();
        choice.assignments[&force] = {Route::Own, "it is part of fastnb's kernels for all pairs", ""};
    } catch (const Error &error) {
        choice.assignments[&force] = {Route::Stock,
                                      "fastnb's kernels for all pairs don't apply, as " + error.cause(), ""};
    }

    void checkSize(int most) const {
        refuseIf(atoms > most, "the System has more than " + std::to_string(most) + " particles");
    }

    template <class Class> void takeSolventIfA(const Force &given) {
        if (const auto *const force = dynamic_cast<const Class *>(&given)) {
            choice.range = rangeOf(*force);
            choice.solvent = std::make_shared<BornModel>(*force);
        }
    }

    void takeSolvent(const Force &force) {
        refuseIf(solvents.size() > 1, "the System has several implicit solvents");
        takeSolventIfA<GBSAOBCForce>(force);
        takeSolventIfA<CustomGBForce>(force);
    }

    // Beside a solvent it costs next to nothing. Alone, it must gain against a list and against OpenMM's
    // kernel, in which it would cost as little beside another force.
    void takeNonbonded(const NonbondedForce &force) {
        refuseIf(nonbonded.size() > 1, "the System has several NonbondedForces");
        checkIsPlain(force);
        const PairRange range = rangeOf(force);
        if (choice.solvent) {
            refuseIf(range.cutoff != choice.range.cutoff || range.isPeriodic != choice.range.isPeriodic,
                     "the implicit solvent has another cutoff");
        } else {
            refuseIf(range.isPeriodic, "it is periodic");
            refuseIf(listIsInUse || !solvents.empty(), "the System has another force between all pairs");
            if (range.cutoff > 0)
                checkSize(ALL_PAIRS_MAX_ATOMS_WITH_CUTOFF);
        }
        choice.range = range;
        choice.nonbonded = &force;
    }

    static void checkIsPlain(const NonbondedForce &force) {
        const int method = force.getNonbondedMethod();
        refuseIf(dynamic_cast<const FastNonbondedForce *>(&force) != nullptr, "it is a FastNonbondedForce");
        refuseIf(method > NonbondedForce::CutoffPeriodic, "it has an Ewald sum");
        refuseIf(force.getUseSwitchingFunction() && method != NonbondedForce::NoCutoff,
                 "it has a switching function");
        refuseIf(force.getNumParticleParameterOffsets() + force.getNumExceptionParameterOffsets() > 0,
                 "it has parameter offsets");
        refuseIf(force.usesPeriodicBoundaryConditions() && force.getExceptionsUsePeriodicBoundaryConditions(),
                 "its exceptions are periodic");
        refuseIf(!force.getIncludeDirectSpace(), "it leaves out direct space");
    }

    const int atoms;
    bool listIsInUse; // by what fastnb has no kernel for
    std::vector<const NonbondedForce *> nonbonded;
    std::vector<const Force *> solvents;
    AllPairsChoice choice;
};

} // namespace

AllPairsChoice chooseAllPairs(OpenMM::ContextImpl &context) {
    return Chooser(context).run();
}

} // namespace fastnb
