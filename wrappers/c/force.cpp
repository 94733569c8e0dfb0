// FastNonbondedForce in C.
#include "force_handle.h"

#include <openmm/Context.h>

using namespace fastnb;
using OpenMM::Context;
using OpenMM::NonbondedForce;

fastnb_status fastnb_force_create(OpenMM_NonbondedForce **force) {
    return guard([&] {
        auto *&result = cleared(force, "force");
        result = reinterpret_cast<OpenMM_NonbondedForce *>(new FastNonbondedForce);
    });
}

fastnb_status fastnb_force_convert(OpenMM_NonbondedForce *force) {
    return guard([&] { FastNonbondedForce::convert(unwrap<NonbondedForce>(force, "force")); });
}

int fastnb_force_is_fast(const OpenMM_Force *force) {
    return int(dynamic_cast<const FastNonbondedForce *>(reinterpret_cast<const OpenMM::Force *>(force)) !=
               nullptr);
}

fastnb_status fastnb_force_get_mesh_method(const OpenMM_NonbondedForce *force, fastnb_mesh_method *method) {
    return guard([&] { required(method, "method") = fastnb_mesh_method(asFast(force).getMeshMethod()); });
}

fastnb_status fastnb_force_set_mesh_method(OpenMM_NonbondedForce *force, fastnb_mesh_method method) {
    return guard([&] { asFast(force).setMeshMethod(FastNonbondedForce::MeshMethod(method)); });
}

fastnb_status fastnb_force_get_mixing_rule(const OpenMM_NonbondedForce *force, fastnb_mixing_rule *rule) {
    return guard([&] { required(rule, "rule") = fastnb_mixing_rule(asFast(force).getMixingRule()); });
}

fastnb_status fastnb_force_set_mixing_rule(OpenMM_NonbondedForce *force, fastnb_mixing_rule rule) {
    return guard([&] { asFast(force).setMixingRule(FastNonbondedForce::MixingRule(rule)); });
}

fastnb_status fastnb_force_get_num_types(const OpenMM_NonbondedForce *force, int *count) {
    return guard([&] { required(count, "count") = asFast(force).getNumTypes(); });
}

fastnb_status fastnb_force_set_num_types(OpenMM_NonbondedForce *force, int count) {
    return guard([&] { asFast(force).setNumTypes(count); });
}

fastnb_status fastnb_force_get_particle_type(const OpenMM_NonbondedForce *force, int particle, int *type) {
    return guard([&] { required(type, "type") = asFast(force).getParticleType(particle); });
}

fastnb_status fastnb_force_set_particle_type(OpenMM_NonbondedForce *force, int particle, int type) {
    return guard([&] { asFast(force).setParticleType(particle, type); });
}

fastnb_status fastnb_force_get_type_pair_parameters(const OpenMM_NonbondedForce *force, int type1, int type2,
                                                    double *c12, double *c6, double *c4) {
    return guard([&] {
        asFast(force).getTypePairParameters(type1, type2, required(c12, "c12"), required(c6, "c6"),
                                            required(c4, "c4"));
    });
}

fastnb_status fastnb_force_set_type_pair_parameters(OpenMM_NonbondedForce *force, int type1, int type2,
                                                    double c12, double c6, double c4) {
    return guard([&] { asFast(force).setTypePairParameters(type1, type2, c12, c6, c4); });
}

fastnb_status fastnb_force_get_lj_modifier(const OpenMM_NonbondedForce *force, fastnb_lj_modifier *modifier) {
    return guard([&] { required(modifier, "modifier") = fastnb_lj_modifier(asFast(force).getLJModifier()); });
}

fastnb_status fastnb_force_set_lj_modifier(OpenMM_NonbondedForce *force, fastnb_lj_modifier modifier) {
    return guard([&] { asFast(force).setLJModifier(FastNonbondedForce::LJModifier(modifier)); });
}

fastnb_status fastnb_force_get_lj_cutoff_distance(const OpenMM_NonbondedForce *force, double *distance) {
    return guard([&] { required(distance, "distance") = asFast(force).getLJCutoffDistance(); });
}

fastnb_status fastnb_force_set_lj_cutoff_distance(OpenMM_NonbondedForce *force, double distance) {
    return guard([&] { asFast(force).setLJCutoffDistance(distance); });
}

fastnb_status fastnb_force_get_relative_dielectric(const OpenMM_NonbondedForce *force, double *dielectric) {
    return guard([&] { required(dielectric, "dielectric") = asFast(force).getRelativeDielectric(); });
}

fastnb_status fastnb_force_set_relative_dielectric(OpenMM_NonbondedForce *force, double dielectric) {
    return guard([&] { asFast(force).setRelativeDielectric(dielectric); });
}

fastnb_status fastnb_force_get_use_full_reaction_field(const OpenMM_NonbondedForce *force, int *use) {
    return guard([&] { required(use, "use") = int(asFast(force).getUseFullReactionField()); });
}

fastnb_status fastnb_force_set_use_full_reaction_field(OpenMM_NonbondedForce *force, int use) {
    return guard([&] { asFast(force).setUseFullReactionField(use != 0); });
}

fastnb_status fastnb_force_get_energy_terms(const OpenMM_NonbondedForce *force, OpenMM_Context *context,
                                            double *coulomb, double *lennard_jones) {
    return guard([&] {
        required(coulomb, "coulomb");
        required(lennard_jones, "lennard_jones");
        const auto terms = asFast(force).getEnergyTerms(unwrap<Context>(context, "context"));
        *coulomb = terms.coulomb;
        *lennard_jones = terms.lennard_jones;
    });
}

fastnb_status fastnb_force_get_virial(const OpenMM_NonbondedForce *force, OpenMM_Context *context,
                                      double virial[3][3]) {
    return guard([&] {
        required(virial, "virial");
        const auto rows = asFast(force).getVirial(unwrap<Context>(context, "context"));
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                virial[row][column] = rows[row][column];
    });
}
