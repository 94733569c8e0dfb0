#include "openmm/force/FastNonbondedForce.h"

#include "openmm/compat/rebuild_force.h"
#include "openmm/force/additions.h"
#include "openmm/force/custom_terms.h"
#include "openmm/support/error.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <typeinfo>

namespace fastnb {
namespace {

size_t pairIndex(int type1, int type2, int typeCount) {
    checkAddedIndex("type", type1, typeCount);
    checkAddedIndex("type", type2, typeCount);
    return triangleSize(std::max(type1, type2)) + std::min(type1, type2);
}

// A default leaves no trace for the Context to refuse. It may still undo a setting that a Context refused.
void checkResetHasEffect(const FastNonbondedForce &force, bool isDefault, const char *call) {
    if (isDefault && additionsOf(force).hasTermsInCustomForce && findLennardJonesSetting(force) == nullptr)
        refuseForCustomTerms(call, "Leave that call out, and make the edit on the CustomNonbondedForce");
}

} // namespace

FastNonbondedForce::FastNonbondedForce(const NonbondedForce &force) : NonbondedForce(force) {
    editAdditions(*this) = additionsOf(force);
}

FastNonbondedForce::FastNonbondedForce(const FastNonbondedForce &force)
    : FastNonbondedForce(static_cast<const NonbondedForce &>(force)) {}

FastNonbondedForce::FastNonbondedForce(Adopt, NonbondedForce &&contents)
    : NonbondedForce(std::move(contents)) {}

FastNonbondedForce::~FastNonbondedForce() {
    eraseAdditions(*this);
}

FastNonbondedForce &FastNonbondedForce::convert(NonbondedForce &force) {
    if (auto *const fast = dynamic_cast<FastNonbondedForce *>(&force))
        return *fast;
    if (typeid(force) != typeid(NonbondedForce))
        throw Error(FASTNB_UNSUPPORTED, "another subclass of NonbondedForce can't be converted");
    return rebuildAs<FastNonbondedForce>(force, [](void *address, NonbondedForce &&contents) {
        return new (address) FastNonbondedForce(Adopt(), std::move(contents));
    });
}

FastNonbondedForce::MeshMethod FastNonbondedForce::getMeshMethod() const {
    return additionsOf(*this).meshMethod;
}

void FastNonbondedForce::setMeshMethod(MeshMethod method) {
    checkChoice("mesh method", method, Prolate);
    editAdditions(*this).meshMethod = method;
}

FastNonbondedForce::MixingRule FastNonbondedForce::getMixingRule() const {
    return additionsOf(*this).mixingRule;
}

void FastNonbondedForce::setMixingRule(MixingRule rule) {
    checkChoice("mixing rule", rule, PairTable);
    // In version 0.1, this call made all later setters act on the Custom forces' terms too.
    if (additionsOf(*this).hasTermsInCustomForce && rule == LorentzBerthelot && rule == getMixingRule())
        refuseForCustomTerms("an edit after setMixingRule(getMixingRule())",
                             "Leave that call out, and make the edit on the CustomNonbondedForce");
    editAdditions(*this).mixingRule = rule;
}

int FastNonbondedForce::getNumTypes() const {
    return additionsOf(*this).typeCount;
}

void FastNonbondedForce::setNumTypes(int count) {
    if (count < 0 || count > MODEL_MAX_TYPES)
        throw Error(count < 0 ? FASTNB_INVALID : FASTNB_LIMIT, "the number of types must be from 0 to " +
                                                                   std::to_string(MODEL_MAX_TYPES) +
                                                                   ", not " + std::to_string(count));
    Additions &added = editAdditions(*this);
    if (count < added.typeCount)
        for (size_t i = 0; i < added.types.size(); i++)
            if (added.types[i] >= std::max(count, 1))
                throw Error(FASTNB_INVALID, "the number of types can't be " + std::to_string(count) +
                                                ": particle " + std::to_string(i) + " has the type " +
                                                std::to_string(added.types[i]));
    added.pairs.resize(triangleSize(count));
    added.typeCount = count;
}

int FastNonbondedForce::getParticleType(int particle) const {
    checkIndex("particle", particle, getNumParticles());
    const std::vector<int> &types = additionsOf(*this).types;
    return size_t(particle) < types.size() ? types[particle] : 0;
}

void FastNonbondedForce::setParticleType(int particle, int type) {
    Additions &added = editAdditions(*this);
    checkIndex("particle", particle, getNumParticles());
    checkAddedIndex("type", type, added.typeCount);
    if (size_t(particle) >= added.types.size())
        added.types.resize(size_t(particle) + 1);
    added.types[particle] = type;
}

void FastNonbondedForce::getTypePairParameters(int type1, int type2, double &c12, double &c6,
                                               double &c4) const {
    const Additions &added = additionsOf(*this);
    const PairCoefficients &pair = added.pairs[pairIndex(type1, type2, added.typeCount)];
    c12 = pair.c12;
    c6 = pair.c6;
    c4 = pair.c4;
}

void FastNonbondedForce::setTypePairParameters(int type1, int type2, double c12, double c6, double c4) {
    Additions &added = editAdditions(*this);
    added.pairs[pairIndex(type1, type2, added.typeCount)] = {c12, c6, c4};
}

FastNonbondedForce::LJModifier FastNonbondedForce::getLJModifier() const {
    return additionsOf(*this).ljModifier;
}

void FastNonbondedForce::setLJModifier(LJModifier modifier) {
    checkChoice("Lennard-Jones modifier", modifier, GromacsForceSwitch);
    checkResetHasEffect(*this, modifier == NoModifier, "setLJModifier(NoModifier)");
    editAdditions(*this).ljModifier = modifier;
}

double FastNonbondedForce::getLJCutoffDistance() const {
    return additionsOf(*this).ljCutoff;
}

void FastNonbondedForce::setLJCutoffDistance(double distance) {
    if (distance < 0 || !std::isfinite(distance))
        throw Error(FASTNB_INVALID, "the Lennard-Jones cutoff must be finite and at least 0, not " +
                                        std::to_string(distance));
    checkResetHasEffect(*this, distance == 0, "setLJCutoffDistance(0)");
    editAdditions(*this).ljCutoff = distance;
}

double FastNonbondedForce::getRelativeDielectric() const {
    return additionsOf(*this).relativeDielectric;
}

void FastNonbondedForce::setRelativeDielectric(double dielectric) {
    if (dielectric <= 0 || !std::isfinite(dielectric))
        throw Error(FASTNB_INVALID,
                    "the relative dielectric must be positive and finite, not " + std::to_string(dielectric));
    editAdditions(*this).relativeDielectric = dielectric;
}

bool FastNonbondedForce::getUseFullReactionField() const {
    return additionsOf(*this).fullReactionField;
}

void FastNonbondedForce::setUseFullReactionField(bool use) {
    editAdditions(*this).fullReactionField = use;
}

} // namespace fastnb
