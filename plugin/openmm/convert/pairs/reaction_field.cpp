#include "openmm/convert/pairs/reaction_field.h"

#include "openmm/convert/symbolic/refusal.h"

#include <cmath>

namespace fastnb {
namespace {

// Of a pair's Coulomb terms at the cutoff, relative to all its terms there.
constexpr double TOLERANCE = 1e-10;

int mostChargedClass(const ClassPairs &pairs) {
    int best = 0;
    double largest = 0;
    for (int i = 0; i < pairs.classCount; i++) {
        const double strength = pairs.between(i, i)[COULOMB];
        if (strength > largest) {
            best = i;
            largest = strength;
        }
    }
    return best;
}

// The solvent's dielectric over the relative one.
double dielectricRatio(double k, double cutoff) {
    const double strength = k * std::pow(cutoff, 3);
    return agree(strength, 0.5) ? UNLIMITED : (1 + strength) / (1 - 2 * strength);
}

bool actsAsCharge(const RecognizedPairs &pairs, size_t parameter, double constant, double k) {
    const Terms sizes = pairs.form.sizesAt(pairs.form.coulombCutoff);
    return allClassPairs(pairs.coefficients.classCount, [&](int first, int second) {
        const Terms terms = pairs.coefficients.between(first, second);
        const double strength =
            constant * pairs.classParameters[first][parameter] * pairs.classParameters[second][parameter];
        const double error = std::abs(terms[COULOMB] - strength) * sizes[COULOMB] +
                             std::abs(terms[FIELD] - strength * k) * sizes[FIELD];
        return error <= TOLERANCE * dot(magnitudes(terms), sizes);
    });
}

} // namespace

void writeReactionField(FastNonbondedForce &force, const RecognizedPairs &pairs) {
    const int example = mostChargedClass(pairs.coefficients);
    const Terms terms = pairs.coefficients.between(example, example);
    const double k = terms[FIELD] / terms[COULOMB], ratio = dielectricRatio(k, force.getCutoffDistance());
    if (!(terms[COULOMB] > 0 && ratio >= 0))
        throw Refusal("its electrostatic terms are not those of a reaction field");

    const Values &parameters = pairs.classParameters[example];
    for (size_t parameter = 0; parameter < parameters.size(); parameter++) {
        const double constant = terms[COULOMB] / (parameters[parameter] * parameters[parameter]);
        if (!std::isfinite(constant) || !actsAsCharge(pairs, parameter, constant, k))
            continue;
        // This also makes up for a rounded Coulomb constant.
        force.setRelativeDielectric(tidy(COULOMB_CONSTANT / constant));
        force.setReactionFieldDielectric(tidy(ratio * force.getRelativeDielectric()));
        for (int i = 0; i < force.getNumParticles(); i++) {
            double charge = 0, sigma = 0, epsilon = 0;
            force.getParticleParameters(i, charge, sigma, epsilon);
            charge = pairs.classParameters[pairs.coefficients.classOf[i]][parameter];
            force.setParticleParameters(i, charge, sigma, epsilon);
        }
        return;
    }
    throw Refusal("its electrostatic terms are not products of one charge for each particle");
}

} // namespace fastnb
