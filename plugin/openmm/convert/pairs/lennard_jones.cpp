#include "openmm/convert/pairs/lennard_jones.h"

#include "openmm/convert/symbolic/refusal.h"

#include <algorithm>
#include <cmath>
#include <optional>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

bool sameLennardJones(const Terms &left, const Terms &right) {
    return agree(left[C12], right[C12]) && agree(left[C6], right[C6]) && agree(left[C4], right[C4]);
}

LennardJones lennardJonesOf(const NonbondedForce &force, int particle) {
    double charge = 0, sigma = 0, epsilon = 0;
    force.getParticleParameters(particle, charge, sigma, epsilon);
    if (!std::isfinite(sigma + epsilon) || sigma < 0 || epsilon < 0)
        throw Refusal("the NonbondedForce has an invalid sigma or epsilon");
    return {sigma, epsilon};
}

LennardJones mix(FastNonbondedForce::MixingRule rule, LennardJones first, LennardJones second) {
    const double sigma = rule == FastNonbondedForce::Geometric ? std::sqrt(first.sigma * second.sigma)
                                                               : (first.sigma + second.sigma) / 2;
    return {sigma, std::sqrt(first.epsilon * second.epsilon)};
}

Terms termsOf(LennardJones parameters) {
    const double sigma6 = std::pow(parameters.sigma, 6);
    return {4 * parameters.epsilon * sigma6 * sigma6, 4 * parameters.epsilon * sigma6};
}

// Empty unless C12 and C6 are both positive or both zero, and there is no C4.
std::optional<LennardJones> sigmaEpsilonOf(const Terms &terms) {
    if (terms[C4] == 0 && terms[C12] == 0 && terms[C6] == 0)
        return LennardJones{1, 0};
    if (terms[C4] != 0 || terms[C12] <= 0 || terms[C6] <= 0)
        return std::nullopt;
    const LennardJones parameters{tidy(std::pow(terms[C12] / terms[C6], 1.0 / 6)),
                                  tidy(terms[C6] * terms[C6] / (4 * terms[C12]))};
    // Single precision must hold their powers too.
    constexpr double EXTREME_SIGMA = 100;
    if (parameters.sigma > EXTREME_SIGMA || !sameLennardJones(termsOf(parameters), terms))
        return std::nullopt;
    return parameters;
}

void replaceMixingRule(FastNonbondedForce &force, FastNonbondedForce::MixingRule rule) {
    Additions &added = editAdditions(force);
    added.mixingRule = rule;
    added.typeCount = 0;
    added.types.clear();
    added.pairs.clear();
}

bool writeAsMixingRule(FastNonbondedForce &force, const ClassPairs &pairs) {
    std::vector<LennardJones> own;
    for (int i = 0; i < pairs.classCount; i++) {
        const std::optional<LennardJones> parameters = sigmaEpsilonOf(pairs.between(i, i));
        if (!parameters)
            return false;
        own.push_back(*parameters);
    }
    for (const auto rule : {FastNonbondedForce::LorentzBerthelot, FastNonbondedForce::Geometric}) {
        if (!allClassPairs(pairs.classCount, [&](int first, int second) {
                return sameLennardJones(pairs.between(first, second),
                                        termsOf(mix(rule, own[first], own[second])));
            }))
            continue;
        replaceMixingRule(force, rule);
        for (int i = 0; i < force.getNumParticles(); i++)
            setLennardJones(force, i, own[pairs.classOf[i]]);
        return true;
    }
    return false;
}

void writeAsTable(FastNonbondedForce &force, const ClassPairs &pairs) {
    const int count = pairs.classCount;
    std::vector<std::vector<Terms>> rows(count, std::vector<Terms>(count));
    for (int first = 0; first < count; first++)
        for (int second = 0; second <= first; second++)
            rows[first][second] = rows[second][first] = pairs.between(first, second);

    // Classes with equal rows, such as those that differ only in charge, share a type.
    std::vector<int> typeOf(count), examples;
    for (int i = 0; i < count; i++) {
        const auto twin = std::find_if(examples.begin(), examples.end(), [&](int example) {
            return std::equal(rows[i].begin(), rows[i].end(), rows[example].begin(), sameLennardJones);
        });
        typeOf[i] = twin - examples.begin();
        if (twin == examples.end())
            examples.push_back(i);
    }

    replaceMixingRule(force, FastNonbondedForce::PairTable);
    force.setNumTypes(examples.size());
    for (int first = 0; first < force.getNumTypes(); first++)
        for (int second = 0; second <= first; second++) {
            const Terms &terms = rows[examples[first]][examples[second]];
            force.setTypePairParameters(first, second, tidy(terms[C12]), tidy(terms[C6]), tidy(terms[C4]));
        }
    for (int i = 0; i < force.getNumParticles(); i++)
        force.setParticleType(i, typeOf[pairs.classOf[i]]);
}

void checkTableSize(int classCount) {
    if (classCount > MAX_TABULATED_CLASSES)
        throw Refusal("it would need a table of " + std::to_string(classCount) + " types");
}

} // namespace

bool hasLennardJones(const FastNonbondedForce &force) {
    if (force.getMixingRule() == FastNonbondedForce::PairTable)
        return true;
    for (int i = 0; i < force.getNumParticles(); i++) {
        double charge = 0, sigma = 0, epsilon = 0;
        force.getParticleParameters(i, charge, sigma, epsilon);
        if (epsilon != 0)
            return true;
    }
    return false;
}

Form readForm(const FastNonbondedForce &force) {
    Form form;
    if (force.getNonbondedMethod() == NonbondedForce::NoCutoff)
        return form;
    form.modifier = force.getLJModifier();
    if (form.modifier == FastNonbondedForce::NoModifier && force.getUseSwitchingFunction())
        form.modifier = FastNonbondedForce::PotentialSwitch;
    if (form.modifier != FastNonbondedForce::NoModifier &&
        form.modifier != FastNonbondedForce::PotentialShift)
        form.switchDistance = force.getSwitchingDistance();
    form.ljCutoff = force.getLJCutoffDistance() > 0 ? force.getLJCutoffDistance() : force.getCutoffDistance();
    return form;
}

void writeForm(FastNonbondedForce &force, const Form &form) {
    // Stock's own settings where they suffice, so that stock's kernel can still stand in.
    const bool isStockSwitch = form.modifier == FastNonbondedForce::PotentialSwitch;
    force.setUseSwitchingFunction(isStockSwitch);
    Additions &added = editAdditions(force); // the setters would take this for a script's call
    added.ljModifier = isStockSwitch ? FastNonbondedForce::NoModifier : form.modifier;
    force.setSwitchingDistance(form.switchDistance);
    const bool isShorter = form.ljCutoff < force.getCutoffDistance();
    added.ljCutoff = isShorter && !agree(form.ljCutoff, force.getCutoffDistance()) ? form.ljCutoff : 0;
}

ClassPairs readCoefficients(const FastNonbondedForce &force) {
    ClassPairs pairs;
    if (force.getMixingRule() == FastNonbondedForce::PairTable) {
        Numbering<int> types;
        for (int i = 0; i < force.getNumParticles(); i++)
            pairs.classOf.push_back(types(force.getParticleType(i)));
        pairs.classCount = types.count();
        pairs.between = [&force, keys = types.keys](int first, int second) {
            Terms terms{};
            force.getTypePairParameters(keys[first], keys[second], terms[C12], terms[C6], terms[C4]);
            return terms;
        };
        return pairs;
    }
    Numbering<std::pair<double, double>> kinds;
    for (int i = 0; i < force.getNumParticles(); i++) {
        const auto [sigma, epsilon] = lennardJonesOf(force, i);
        pairs.classOf.push_back(kinds({sigma, epsilon}));
    }
    pairs.classCount = kinds.count();
    pairs.between = [rule = force.getMixingRule(), keys = kinds.keys](int first, int second) {
        return termsOf(
            mix(rule, {keys[first].first, keys[first].second}, {keys[second].first, keys[second].second}));
    };
    return pairs;
}

void writeCoefficients(FastNonbondedForce &force, const ClassPairs &pairs) {
    if (writeAsMixingRule(force, pairs))
        return;
    checkTableSize(pairs.classCount);
    writeAsTable(force, pairs);
}

ClassPairs sumOf(const ClassPairs &left, const ClassPairs &right) {
    ClassPairs sum;
    Numbering<std::pair<int, int>> combinations;
    for (size_t i = 0; i < left.classOf.size(); i++)
        sum.classOf.push_back(combinations({left.classOf[i], right.classOf[i]}));
    sum.classCount = combinations.count();
    checkTableSize(sum.classCount);
    sum.between = [left, right, keys = combinations.keys](int first, int second) {
        Terms terms = left.between(keys[first].first, keys[second].first);
        const Terms more = right.between(keys[first].second, keys[second].second);
        std::transform(terms.begin(), terms.end(), more.begin(), terms.begin(), std::plus<>());
        return terms;
    };
    return sum;
}

void setLennardJones(FastNonbondedForce &force, int particle, LennardJones parameters) {
    double charge = 0, sigma = 0, epsilon = 0;
    force.getParticleParameters(particle, charge, sigma, epsilon);
    force.setParticleParameters(particle, charge, parameters.sigma, parameters.epsilon);
}

} // namespace fastnb
