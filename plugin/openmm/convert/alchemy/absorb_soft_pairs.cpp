#include "openmm/convert/alchemy/absorb_soft_pairs.h"

#include "openmm/convert/alchemy/subsets.h"
#include "openmm/convert/pairs/absorb_pairs.h"
#include "openmm/convert/pairs/exceptions.h"

#include <cmath>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

// Gives each covered particle that the host has turned off the parameters that a Custom force has for it.
void restoreParticles(FastNonbondedForce &force, const Subsets &subsets,
                      const std::vector<SoftPairs *> &forces) {
    std::vector<SoftPairs *> sources(subsets.count);
    for (const auto &[pair, source] : subsets.covered)
        for (const int subset : {pair.first, pair.second})
            if (sources[subset] == nullptr)
                sources[subset] = forces[source];
    for (int i = 0; i < force.getNumParticles(); i++) {
        const SigmaEpsilon before = lennardJonesOf(force, i);
        if (before.epsilon != 0 || sources[subsets.of[i]] == nullptr)
            continue;
        const SigmaEpsilon own = sources[subsets.of[i]]->ownParameters(i);
        if (own.epsilon != 0)
            setLennardJones(force, i,
                            {agree(own.sigma, before.sigma) ? before.sigma : own.sigma, own.epsilon});
    }
}

// How many pairs of particles with an epsilon each two subsets have.
class Census {
public:
    Census(const FastNonbondedForce &force, const Subsets &subsets) : counts(subsets.count) {
        const auto interacts = [&](int particle) { return lennardJonesOf(force, particle).epsilon != 0; };
        for (int i = 0; i < force.getNumParticles(); i++)
            counts[subsets.of[i]] += interacts(i) ? 1 : 0;
        for (int i = 0; i < force.getNumExceptions(); i++) {
            const ExceptionEntry entry(force, i);
            if (interacts(entry.first) && interacts(entry.second))
                excluded[std::minmax(subsets.of[entry.first], subsets.of[entry.second])]++;
        }
    }

    // As the dispersion correction counts them: excluded ones too, and a particle with itself.
    int64_t all(int first, int second) const {
        return first == second ? counts[first] * (counts[first] + 1) / 2 : counts[first] * counts[second];
    }

    int64_t acting(int first, int second) {
        return all(first, second) - (first == second ? counts[first] : 0) - excluded[{first, second}];
    }

private:
    std::vector<int64_t> counts;
    std::map<std::pair<int, int>, int64_t> excluded;
};

void addCoupling(FastNonbondedForce &force, NamedCoupling coupling, int first, int second, int group) {
    coupling.subset1 = first;
    coupling.subset2 = second;
    coupling.group = group == force.getForceGroup() ? DIRECT_GROUP : group;
    editAdditions(force).couplings.push_back(std::move(coupling));
}

void addCouplings(FastNonbondedForce &force, const FastNonbondedForce &host, const Subsets &subsets,
                  const std::vector<SoftPairs *> &forces) {
    const Census before(host, subsets);
    Census after(force, subsets);
    for (int first = 0; first < subsets.count; first++)
        for (int second = first; second < subsets.count; second++) {
            if (const auto found = subsets.covered.find({first, second}); found != subsets.covered.end()) {
                if (before.all(first, second) > 0)
                    throw Refusal("the NonbondedForce has Lennard-Jones terms on the soft cores' pairs too");
                const SoftPairs &source = *forces[found->second];
                addCoupling(force, source.core, first, second, source.force.getForceGroup());
            } else if (after.all(first, second) != before.all(first, second)) {
                if (before.all(first, second) > 0 || after.acting(first, second) > 0)
                    throw Refusal("some pairs of the soft cores' particles have no Lennard-Jones terms that "
                                  "fastnb can take over, and would gain them");
                // They are all excluded, as between openmmtools' regions, but the correction would count
                // them.
                NamedCoupling uncorrected;
                uncorrected.isCorrected = false;
                addCoupling(force, uncorrected, first, second, force.getForceGroup());
            }
        }
}

// A coupling also takes over the exceptions between its subsets.
void checkExceptions(const FastNonbondedForce &force) {
    const std::set<int> varying = exceptionsWithLennardJonesOffsets(force);
    for (int i = 0; i < force.getNumExceptions(); i++) {
        const ExceptionEntry entry(force, i);
        if ((entry.epsilon != 0 || varying.count(i) > 0) && isTakenOver(force, entry.first, entry.second))
            throw Refusal("the NonbondedForce's exception " + std::to_string(i) +
                          " has Lennard-Jones terms that a soft core would take over");
    }
}

bool hasOffsetsOn(const NonbondedForce &force, const std::string &name) {
    for (const auto &offsets : {particleOffsetsOf(force), exceptionOffsetsOf(force)})
        for (const OffsetEntry &offset : offsets)
            if (offset.parameter == name)
                return true;
    return false;
}

// One force differentiates all its terms by a parameter, or none.
void addDerivatives(FastNonbondedForce &force, const std::vector<SoftPairs *> &forces) {
    const std::set<std::string> own = derivativesOf(force);
    std::set<std::string> wanted = own;
    for (const SoftPairs *const pairs : forces)
        wanted.merge(derivativesOf(pairs->force));
    for (const std::string &name : wanted) {
        bool staysSame = own.count(name) > 0 || !hasOffsetsOn(force, name);
        for (const SoftPairs *const pairs : forces) {
            const auto &knobs = pairs->core.globals;
            if (std::count(knobs.begin() + KNOB_ALPHA, knobs.end(), name) > 0)
                throw Refusal("the derivative by " + name + ", which shapes a soft core, is asked for");
            staysSame &= knobs[KNOB_SCALE] != name || derivativesOf(pairs->force).count(name) > 0;
        }
        if (!staysSame)
            throw Refusal("only some of the terms that depend on " + name + " are differentiated by it");
        force.addEnergyParameterDerivative(name);
    }
}

} // namespace

void checkSoftAgreement(const SoftPairs &pairs, const FastNonbondedForce &host) {
    const OpenMM::CustomNonbondedForce &custom = pairs.force;
    checkAgreement(custom, host);
    checkTakesPairs(host);
    if (!additionsOf(host).subsets.empty())
        throw Refusal("the NonbondedForce has subsets of its own");
    if (host.getMixingRule() == FastNonbondedForce::PairTable)
        throw Refusal("it has interaction groups, and the NonbondedForce has a pair table");

    Form form;
    if (custom.getNonbondedMethod() != OpenMM::CustomNonbondedForce::NoCutoff)
        form.ljCutoff = custom.getCutoffDistance();
    if (std::isfinite(form.ljCutoff) && custom.getUseSwitchingFunction()) {
        form.modifier = FastNonbondedForce::PotentialSwitch;
        form.switchDistance = custom.getSwitchingDistance();
    }
    checkSameForm(host, form);
    if (pairs.core.isCorrected && !host.getUseDispersionCorrection())
        throw Refusal("it has a long-range correction, and the NonbondedForce has none");
}

std::unique_ptr<FastNonbondedForce> mergeSoftPairs(const FastNonbondedForce &host,
                                                   const std::vector<SoftPairs *> &forces) {
    auto merged = std::make_unique<FastNonbondedForce>(host);
    std::vector<const OpenMM::CustomNonbondedForce *> customs;
    for (const SoftPairs *const pairs : forces) {
        customs.push_back(&pairs->force);
        declareGlobals(pairs->force, *merged);
    }
    const Subsets subsets = findSubsets(customs);
    editAdditions(*merged).subsets = subsets.of;
    restoreParticles(*merged, subsets, forces);
    addCouplings(*merged, host, subsets, forces);
    checkExceptions(*merged);
    addDerivatives(*merged, forces);
    for (const auto &[pair, source] : subsets.covered)
        forces[source]->verify(*merged, pair.first, pair.second);
    return merged;
}

const NamedCoupling *couplingOf(const FastNonbondedForce &force, int first, int second) {
    const int subset1 = force.getParticleSubset(first), subset2 = force.getParticleSubset(second);
    for (const NamedCoupling &coupling : additionsOf(force).couplings)
        if (std::minmax(coupling.subset1, coupling.subset2) == std::minmax(subset1, subset2))
            return &coupling;
    return nullptr;
}

bool isTakenOver(const FastNonbondedForce &force, int first, int second) {
    const NamedCoupling *const coupling = couplingOf(force, first, second);
    return coupling != nullptr && (!coupling->globals[KNOB_SCALE].empty() || coupling->group != DIRECT_GROUP);
}

} // namespace fastnb
