// Free-energy work in C: the force's methods for it, and the energies at many states.
#include "force_handle.h"
#include "openmm/analysis/state_energies.h"
#include "openmm/force/additions.h"
#include "state_arguments.h"

#include <algorithm>

using namespace fastnb;

namespace {

std::string nameOrNone(const char *name) {
    return name == nullptr ? "" : name;
}

// The force's own copy, whose names outlive the call.
const NamedCoupling &couplingOf(const OpenMM_NonbondedForce *force, int index) {
    const std::vector<NamedCoupling> &couplings = additionsOf(asFast(force)).couplings;
    checkAddedIndex("coupling", index, int(couplings.size()));
    return couplings[index];
}

} // namespace

fastnb_status fastnb_force_get_particle_subset(const OpenMM_NonbondedForce *force, int particle,
                                               int *subset) {
    return guard([&] { required(subset, "subset") = asFast(force).getParticleSubset(particle); });
}

fastnb_status fastnb_force_set_particle_subset(OpenMM_NonbondedForce *force, int particle, int subset) {
    return guard([&] { asFast(force).setParticleSubset(particle, subset); });
}

fastnb_status fastnb_force_get_num_couplings(const OpenMM_NonbondedForce *force, int *count) {
    return guard([&] { required(count, "count") = asFast(force).getNumCouplings(); });
}

fastnb_status fastnb_force_add_coupling(OpenMM_NonbondedForce *force, int subset1, int subset2,
                                        const char *scale, const char *interpolation, int reversed,
                                        int *index) {
    return guard([&] {
        const int added = asFast(force).addCoupling(subset1, subset2, nameOrNone(scale),
                                                    nameOrNone(interpolation), reversed != 0);
        if (index != nullptr)
            *index = added;
    });
}

fastnb_status fastnb_force_get_coupling_parameters(const OpenMM_NonbondedForce *force, int index,
                                                   int *subset1, int *subset2, const char **scale,
                                                   const char **interpolation, int *reversed) {
    return guard([&] {
        cleared(scale, "scale");
        cleared(interpolation, "interpolation");
        const NamedCoupling &coupling = couplingOf(force, index);
        required(subset1, "subset1") = coupling.subset1;
        required(subset2, "subset2") = coupling.subset2;
        required(reversed, "reversed") = int(coupling.isReversed);
        *scale = coupling.globals[KNOB_SCALE].c_str();
        *interpolation = coupling.globals[KNOB_INTERPOLATION].c_str();
    });
}

fastnb_status fastnb_force_set_coupling_parameters(OpenMM_NonbondedForce *force, int index, int subset1,
                                                   int subset2, const char *scale, const char *interpolation,
                                                   int reversed) {
    return guard([&] {
        asFast(force).setCouplingParameters(index, subset1, subset2, nameOrNone(scale),
                                            nameOrNone(interpolation), reversed != 0);
    });
}

fastnb_status fastnb_force_get_soft_core(const OpenMM_NonbondedForce *force, int index,
                                         fastnb_soft_core *function, double *alpha, double *a, double *b,
                                         double *c) {
    return guard([&] {
        auto found = FastNonbondedForce::Beutler;
        asFast(force).getSoftCore(index, found, required(alpha, "alpha"), required(a, "a"), required(b, "b"),
                                  required(c, "c"));
        required(function, "function") = fastnb_soft_core(found);
    });
}

fastnb_status fastnb_force_set_soft_core(OpenMM_NonbondedForce *force, int index, fastnb_soft_core function,
                                         double alpha, double a, double b, double c) {
    return guard([&] {
        asFast(force).setSoftCore(index, FastNonbondedForce::SoftCoreFunction(function), alpha, a, b, c);
    });
}

fastnb_status fastnb_force_get_soft_core_globals(const OpenMM_NonbondedForce *force, int index,
                                                 const char **alpha, const char **a, const char **b,
                                                 const char **c) {
    return guard([&] {
        cleared(alpha, "alpha");
        cleared(a, "a");
        cleared(b, "b");
        cleared(c, "c");
        const auto &globals = couplingOf(force, index).globals;
        *alpha = globals[KNOB_ALPHA].c_str();
        *a = globals[KNOB_A].c_str();
        *b = globals[KNOB_B].c_str();
        *c = globals[KNOB_C].c_str();
    });
}

fastnb_status fastnb_force_set_soft_core_globals(OpenMM_NonbondedForce *force, int index, const char *alpha,
                                                 const char *a, const char *b, const char *c) {
    return guard([&] {
        asFast(force).setSoftCoreGlobals(index, nameOrNone(alpha), nameOrNone(a), nameOrNone(b),
                                         nameOrNone(c));
    });
}

fastnb_status fastnb_force_get_coupling_force_group(const OpenMM_NonbondedForce *force, int index,
                                                    int *group) {
    return guard([&] { required(group, "group") = asFast(force).getCouplingForceGroup(index); });
}

fastnb_status fastnb_force_set_coupling_force_group(OpenMM_NonbondedForce *force, int index, int group) {
    return guard([&] { asFast(force).setCouplingForceGroup(index, group); });
}

fastnb_status fastnb_force_get_coupling_uses_dispersion_correction(const OpenMM_NonbondedForce *force,
                                                                   int index, int *use) {
    return guard(
        [&] { required(use, "use") = int(asFast(force).getCouplingUsesDispersionCorrection(index)); });
}

fastnb_status fastnb_force_set_coupling_uses_dispersion_correction(OpenMM_NonbondedForce *force, int index,
                                                                   int use) {
    return guard([&] { asFast(force).setCouplingUsesDispersionCorrection(index, use != 0); });
}

fastnb_status fastnb_force_get_particle_end_state(const OpenMM_NonbondedForce *force, int particle,
                                                  double *sigma, double *epsilon) {
    return guard([&] {
        asFast(force).getParticleEndState(particle, required(sigma, "sigma"), required(epsilon, "epsilon"));
    });
}

fastnb_status fastnb_force_set_particle_end_state(OpenMM_NonbondedForce *force, int particle, double sigma,
                                                  double epsilon) {
    return guard([&] { asFast(force).setParticleEndState(particle, sigma, epsilon); });
}

fastnb_status fastnb_force_get_exception_end_state(const OpenMM_NonbondedForce *force, int exception,
                                                   double *sigma, double *epsilon) {
    return guard([&] {
        asFast(force).getExceptionEndState(exception, required(sigma, "sigma"), required(epsilon, "epsilon"));
    });
}

fastnb_status fastnb_force_set_exception_end_state(OpenMM_NonbondedForce *force, int exception, double sigma,
                                                   double epsilon) {
    return guard([&] { asFast(force).setExceptionEndState(exception, sigma, epsilon); });
}

fastnb_status fastnb_force_get_num_energy_parameter_derivatives(const OpenMM_NonbondedForce *force,
                                                                int *count) {
    return guard([&] { required(count, "count") = asFast(force).getNumEnergyParameterDerivatives(); });
}

fastnb_status fastnb_force_add_energy_parameter_derivative(OpenMM_NonbondedForce *force, const char *name) {
    return guard([&] { asFast(force).addEnergyParameterDerivative(&required(name, "name")); });
}

fastnb_status fastnb_force_get_energy_parameter_derivative_name(const OpenMM_NonbondedForce *force, int index,
                                                                const char **name) {
    return guard([&] {
        auto *&result = cleared(name, "name");
        result = asFast(force).getEnergyParameterDerivativeName(index).c_str();
    });
}

fastnb_status fastnb_state_energies(OpenMM_Context *context, int name_count, const char *const *names,
                                    int state_count, const double *values, int groups, double *energies) {
    return guard([&] {
        auto &target = unwrap<OpenMM::Context>(context, "context");
        const auto texts = readStateArguments(name_count, names, state_count, values, energies);
        const std::vector<double> result = computeStateEnergies(target, texts, values, state_count, groups);
        std::copy(result.begin(), result.end(), energies);
    });
}
