// FastNonbondedForce's methods for free-energy work.
#include "openmm/force/additions.h"
#include "openmm/force/custom_terms.h"
#include "openmm/support/error.h"

#include <algorithm>
#include <cmath>

namespace fastnb {
namespace {

static_assert(int(FastNonbondedForce::Gapsys) == int(SOFT_CORE_GAPSYS));

void checkSubset(int subset) {
    if (subset < 0 || subset >= MODEL_MAX_SUBSETS)
        throw Error(subset < 0 ? FASTNB_INVALID : FASTNB_LIMIT, "a subset must be from 0 to " +
                                                                    std::to_string(MODEL_MAX_SUBSETS - 1) +
                                                                    ", not " + std::to_string(subset));
}

void checkNotNegative(const char *what, double value) {
    if (value < 0 || !std::isfinite(value))
        throw Error(FASTNB_INVALID,
                    std::string(what) + " must be finite and at least 0, not " + std::to_string(value));
}

const NamedCoupling &readCoupling(const FastNonbondedForce &force, int index) {
    checkAddedIndex("coupling", index, force.getNumCouplings());
    return additionsOf(force).couplings[index];
}

NamedCoupling &editCoupling(FastNonbondedForce &force, int index) {
    checkAddedIndex("coupling", index, force.getNumCouplings());
    return editAdditions(force).couplings[index];
}

// `index` is that of the coupling which is to have these subsets.
void checkSubsetPair(const FastNonbondedForce &force, int index, int subset1, int subset2) {
    checkSubset(subset1);
    checkSubset(subset2);
    for (int other = 0; other < force.getNumCouplings(); other++) {
        const NamedCoupling &coupling = readCoupling(force, other);
        if (other != index &&
            std::minmax(coupling.subset1, coupling.subset2) == std::minmax(subset1, subset2))
            throw Error(FASTNB_INVALID, "the subsets " + std::to_string(subset1) + " and " +
                                            std::to_string(subset2) + " already have the coupling " +
                                            std::to_string(other));
    }
}

void readEndState(const std::map<int, LennardJones> &states, int target, double &sigma, double &epsilon) {
    if (const auto found = states.find(target); found != states.end()) {
        sigma = found->second.sigma;
        epsilon = found->second.epsilon;
    }
}

LennardJones checkedEndState(double sigma, double epsilon) {
    checkNotNegative("an end state's sigma", sigma);
    checkNotNegative("an end state's epsilon", epsilon);
    return {sigma, epsilon};
}

} // namespace

int FastNonbondedForce::getParticleSubset(int particle) const {
    checkIndex("particle", particle, getNumParticles());
    const std::vector<int> &subsets = additionsOf(*this).subsets;
    return size_t(particle) < subsets.size() ? subsets[particle] : 0;
}

void FastNonbondedForce::setParticleSubset(int particle, int subset) {
    checkIndex("particle", particle, getNumParticles());
    checkSubset(subset);
    std::vector<int> &subsets = editAdditions(*this).subsets;
    if (size_t(particle) >= subsets.size())
        subsets.resize(size_t(particle) + 1);
    subsets[particle] = subset;
}

int FastNonbondedForce::getNumCouplings() const {
    return int(additionsOf(*this).couplings.size());
}

int FastNonbondedForce::addCoupling(int subset1, int subset2, const std::string &scale,
                                    const std::string &interpolation, bool reversed) {
    const int index = getNumCouplings();
    checkSubsetPair(*this, index, subset1, subset2);
    editAdditions(*this).couplings.emplace_back();
    setCouplingParameters(index, subset1, subset2, scale, interpolation, reversed);
    return index;
}

void FastNonbondedForce::getCouplingParameters(int index, int &subset1, int &subset2, std::string &scale,
                                               std::string &interpolation, bool &reversed) const {
    const NamedCoupling &coupling = readCoupling(*this, index);
    subset1 = coupling.subset1;
    subset2 = coupling.subset2;
    scale = coupling.globals[KNOB_SCALE];
    interpolation = coupling.globals[KNOB_INTERPOLATION];
    reversed = coupling.isReversed;
}

void FastNonbondedForce::setCouplingParameters(int index, int subset1, int subset2, const std::string &scale,
                                               const std::string &interpolation, bool reversed) {
    NamedCoupling &coupling = editCoupling(*this, index);
    checkSubsetPair(*this, index, subset1, subset2);
    coupling.subset1 = subset1;
    coupling.subset2 = subset2;
    coupling.globals[KNOB_SCALE] = scale;
    coupling.globals[KNOB_INTERPOLATION] = interpolation;
    coupling.isReversed = reversed;
}

void FastNonbondedForce::getSoftCore(int index, SoftCoreFunction &function, double &alpha, double &a,
                                     double &b, double &c) const {
    const NamedCoupling &coupling = readCoupling(*this, index);
    function = coupling.function;
    alpha = coupling.constants[KNOB_ALPHA];
    a = coupling.constants[KNOB_A];
    b = coupling.constants[KNOB_B];
    c = coupling.constants[KNOB_C];
}

void FastNonbondedForce::setSoftCore(int index, SoftCoreFunction function, double alpha, double a, double b,
                                     double c) {
    NamedCoupling &coupling = editCoupling(*this, index);
    checkChoice("soft-core function", function, Gapsys);
    checkNotNegative("a soft core's alpha", alpha);
    checkNotNegative("a soft core's exponent a", a);
    checkNotNegative("a soft core's exponent b", b);
    if (c < 1 || c > MAX_SOFT_CORE_POWER || std::isnan(c))
        throw Error(FASTNB_INVALID, "a soft core's exponent c must be from 1 to " +
                                        std::to_string(MAX_SOFT_CORE_POWER) + ", not " + std::to_string(c));
    coupling.function = function;
    coupling.constants[KNOB_ALPHA] = alpha;
    coupling.constants[KNOB_A] = a;
    coupling.constants[KNOB_B] = b;
    coupling.constants[KNOB_C] = c;
}

void FastNonbondedForce::getSoftCoreGlobals(int index, std::string &alpha, std::string &a, std::string &b,
                                            std::string &c) const {
    const NamedCoupling &coupling = readCoupling(*this, index);
    alpha = coupling.globals[KNOB_ALPHA];
    a = coupling.globals[KNOB_A];
    b = coupling.globals[KNOB_B];
    c = coupling.globals[KNOB_C];
}

void FastNonbondedForce::setSoftCoreGlobals(int index, const std::string &alpha, const std::string &a,
                                            const std::string &b, const std::string &c) {
    NamedCoupling &coupling = editCoupling(*this, index);
    coupling.globals[KNOB_ALPHA] = alpha;
    coupling.globals[KNOB_A] = a;
    coupling.globals[KNOB_B] = b;
    coupling.globals[KNOB_C] = c;
}

int FastNonbondedForce::getCouplingForceGroup(int index) const {
    return readCoupling(*this, index).group;
}

void FastNonbondedForce::setCouplingForceGroup(int index, int group) {
    NamedCoupling &coupling = editCoupling(*this, index);
    if (group < DIRECT_GROUP || group > LAST_GROUP)
        throw Error(FASTNB_INVALID,
                    "a coupling's force group must be from -1 to 31, not " + std::to_string(group));
    coupling.group = group;
}

bool FastNonbondedForce::getCouplingUsesDispersionCorrection(int index) const {
    return readCoupling(*this, index).isCorrected;
}

void FastNonbondedForce::setCouplingUsesDispersionCorrection(int index, bool use) {
    editCoupling(*this, index).isCorrected = use;
}

void FastNonbondedForce::getParticleEndState(int particle, double &sigma, double &epsilon) const {
    checkIndex("particle", particle, getNumParticles());
    double charge = 0;
    getParticleParameters(particle, charge, sigma, epsilon);
    readEndState(additionsOf(*this).particleEndStates, particle, sigma, epsilon);
}

void FastNonbondedForce::setParticleEndState(int particle, double sigma, double epsilon) {
    checkIndex("particle", particle, getNumParticles());
    const LennardJones state = checkedEndState(sigma, epsilon);
    editAdditions(*this).particleEndStates[particle] = state;
}

void FastNonbondedForce::getExceptionEndState(int exception, double &sigma, double &epsilon) const {
    checkIndex("exception", exception, getNumExceptions());
    int first = 0, second = 0;
    double charges = 0;
    getExceptionParameters(exception, first, second, charges, sigma, epsilon);
    readEndState(additionsOf(*this).exceptionEndStates, exception, sigma, epsilon);
}

void FastNonbondedForce::setExceptionEndState(int exception, double sigma, double epsilon) {
    checkIndex("exception", exception, getNumExceptions());
    const LennardJones state = checkedEndState(sigma, epsilon);
    editAdditions(*this).exceptionEndStates[exception] = state;
}

int FastNonbondedForce::getNumEnergyParameterDerivatives() const {
    return int(additionsOf(*this).derivatives.size());
}

void FastNonbondedForce::addEnergyParameterDerivative(const std::string &name) {
    bool isGlobal = false;
    for (int i = 0; i < getNumGlobalParameters(); i++)
        isGlobal = isGlobal || getGlobalParameterName(i) == name;
    if (!isGlobal)
        throw Error(FASTNB_INVALID,
                    "addEnergyParameterDerivative: the force has no global parameter '" + name + "'; " +
                        CUSTOM_TERMS_STAY +
                        ", so ask each Custom force that has the parameter for the derivative");
    std::vector<std::string> &names = editAdditions(*this).derivatives;
    if (std::count(names.begin(), names.end(), name) == 0)
        names.push_back(name);
}

const std::string &FastNonbondedForce::getEnergyParameterDerivativeName(int index) const {
    checkIndex("derivative", index, getNumEnergyParameterDerivatives());
    return additionsOf(*this).derivatives[index];
}

} // namespace fastnb
