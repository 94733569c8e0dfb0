// What OpenMM's force kernels do beside adding forces, by their source. They go by name, since some live in
// other plugins.
#pragma once

#include <openmm/CompoundIntegrator.h>
#include <openmm/DPDIntegrator.h>
#include <openmm/internal/ContextImpl.h>
#include <openmm/internal/ForceImpl.h>

#include <algorithm>
#include <iterator>
#include <string_view>

namespace fastnb {

enum Habit : unsigned {
    USES_STOCK_LIST = 1,     // OpenMM's neighbour list
    USES_STOCK_ORDER = 2,    // its own search is slow unless OpenMM reorders the atoms often
    MOVES_POSITIONS = 4,     // on the device, during an evaluation
    TAKES_CHARGES = 8,       // keeps its own in the positions' fourth component, without asking
    READS_OWNER = 16,        // reads its Force in each evaluation
    CHANGES_VELOCITIES = 32, // between steps, behind our back, and may use OpenMM's random numbers
    CHANGES_BOX = 64,
    NEEDS_NULL_STREAM = 65536, // it may use OpenMM's current stream from a CUDA context of its own
    // At most one of these. A force with neither may launch kernels of its own in an evaluation.
    IN_STOCK_BONDED = 128, // all its terms are in OpenMM's one bonded kernel
    HAS_NO_TERMS = 256,
};

struct KernelHabits {
    std::string_view name;
    unsigned habits;
};

constexpr unsigned UNKNOWN_KERNELS_HABITS = MOVES_POSITIONS | READS_OWNER | CHANGES_VELOCITIES;
constexpr KernelHabits KNOWN_KERNELS[] = {
    {"ApplyAndersenThermostat", HAS_NO_TERMS},
    {"ApplyMonteCarloBarostat", CHANGES_BOX | HAS_NO_TERMS},
    {"CalcAmoebaGeneralizedKirkwoodForce", READS_OWNER},
    {"CalcAmoebaMultipoleForce", USES_STOCK_LIST | TAKES_CHARGES | READS_OWNER},
    {"CalcAmoebaTorsionTorsionForce", READS_OWNER},
    {"CalcAmoebaVdwForce", USES_STOCK_ORDER | MOVES_POSITIONS | READS_OWNER},
    {"CalcAmoebaWcaDispersionForce", READS_OWNER},
    {"CalcATMForce", READS_OWNER},
    {"CalcCMAPTorsionForce", IN_STOCK_BONDED},
    {"CalcConstantPotentialForce", USES_STOCK_LIST | MOVES_POSITIONS},
    {"CalcCustomAngleForce", IN_STOCK_BONDED},
    {"CalcCustomBondForce", IN_STOCK_BONDED},
    {"CalcCustomCentroidBondForce", 0},
    {"CalcCustomCompoundBondForce", IN_STOCK_BONDED},
    {"CalcCustomCPPForce", READS_OWNER},
    {"CalcCustomCVForce", 0},
    {"CalcCustomExternalForce", IN_STOCK_BONDED},
    {"CalcCustomGBForce", USES_STOCK_LIST},
    {"CalcCustomHbondForce", USES_STOCK_ORDER},
    {"CalcCustomManyParticleForce", USES_STOCK_ORDER},
    {"CalcCustomNonbondedForce", USES_STOCK_LIST},
    {"CalcCustomTorsionForce", IN_STOCK_BONDED},
    {"CalcDrudeForce", READS_OWNER | IN_STOCK_BONDED},
    {"CalcGayBerneForce", USES_STOCK_ORDER},
    {"CalcGBSAOBCForce", USES_STOCK_LIST},
    {"CalcHarmonicAngleForce", IN_STOCK_BONDED},
    {"CalcHarmonicBondForce", IN_STOCK_BONDED},
    {"CalcHippoNonbondedForce", USES_STOCK_LIST | READS_OWNER},
    {"CalcLCPOForce", USES_STOCK_ORDER},
    {"CalcNonbondedForce", 0}, // it uses the list only if it stays with OpenMM
    {"CalcOrientationRestraintForce", 0},
    {"CalcPeriodicTorsionForce", IN_STOCK_BONDED},
    {"CalcRBTorsionForce", IN_STOCK_BONDED},
    {"CalcRGForce", 0},
    {"CalcRMSDForce", 0},
    {"CalcTorchForce", UNKNOWN_KERNELS_HABITS | NEEDS_NULL_STREAM},
    {"RemoveCMMotion", HAS_NO_TERMS},
};

// None of these reads a Force.
inline unsigned habitsOf(OpenMM::ForceImpl &impl) {
    unsigned habits = 0;
    for (const std::string &name : impl.getKernelNames()) {
        const auto *const found = std::find_if(std::begin(KNOWN_KERNELS), std::end(KNOWN_KERNELS),
                                               [&](const KernelHabits &known) { return known.name == name; });
        habits |= found == std::end(KNOWN_KERNELS) ? UNKNOWN_KERNELS_HABITS : found->habits;
    }
    return habits;
}

// Of all its forces together. Those in an inner Context have positions of their own.
inline unsigned habitsOf(OpenMM::ContextImpl &context) {
    unsigned habits = 0;
    for (OpenMM::ForceImpl *const impl : context.getForceImpls())
        habits |= habitsOf(*impl);
    return habits;
}

inline bool needsStockList(OpenMM::ForceImpl &impl) {
    return (habitsOf(impl) & USES_STOCK_LIST) != 0;
}

inline bool needsStockList(const OpenMM::Integrator &integrator) {
    const auto *const compound = dynamic_cast<const OpenMM::CompoundIntegrator *>(&integrator);
    for (int i = 0; compound != nullptr && i < compound->getNumIntegrators(); i++)
        if (needsStockList(compound->getIntegrator(i)))
            return true;
    return dynamic_cast<const OpenMM::DPDIntegrator *>(&integrator) != nullptr;
}

} // namespace fastnb
