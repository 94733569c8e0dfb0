#include "openmm/force/later_edits.h"

#include "openmm/force/absorbed_terms.h"
#include "openmm/force/additions.h"
#include "openmm/force/offsets.h"
#include "openmm/support/error.h"

#include <algorithm>
#include <cmath>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

constexpr const char *OTHER_ORDER = "Do that before accelerate, or call enable in its place.";
constexpr const char *IF_MEANT =
    " If it is meant for the absorbed terms too, say so with setMixingRule(getMixingRule()).";

[[noreturn]] void refuseEdit(const std::string &forceName, const std::string &edit,
                             const std::string &advice) {
    throw Error(FASTNB_INVALID, edit + " after accelerate had moved the terms of Custom forces into '" +
                                    forceName + "', so it would not act as on stock OpenMM. " + OTHER_ORDER +
                                    advice);
}

// A value may have been through other units.
bool isSame(double now, double then) {
    return now == then || std::abs(now - then) <= 1e-12 * std::min(std::abs(now), std::abs(then));
}

// A script that keeps an absorbed value has read it from the force, and so means the absorbed terms.
template <class Row> bool isAllowed(const Row &now, const Row &then, Origin origin) {
    const bool keepsSigma = isSame(now.sigma, then.sigma), keepsEpsilon = isSame(now.epsilon, then.epsilon);
    if (origin == Origin::Own || (keepsEpsilon && (keepsSigma || now.epsilon == 0)))
        return true;
    if (origin == Origin::Moved)
        return keepsSigma || keepsEpsilon;
    return origin == Origin::Summed && keepsSigma &&
           now.epsilon == 0; // the script's own sigma may be the same
}

bool isAbsorbed(const std::vector<Origin> &origins, int index) {
    return size_t(index) < origins.size() && origins[index] != Origin::Own;
}

class Checker {
public:
    explicit Checker(const NonbondedForce &stock)
        : force(static_cast<const FastNonbondedForce &>(stock)), absorbed(*additionsOf(stock).absorbed),
          now(sharedSettingsOf(force)), then(absorbed.settings) {}

    void checkSources() const {
        for (const AbsorbedSource &source : absorbed.sources)
            if (source.hasChanged())
                throw Error(FASTNB_INVALID,
                            "the force '" + source.name +
                                "' was changed after accelerate had taken it out of the System, "
                                "which has no effect. " +
                                OTHER_ORDER);
    }

    void checkSettings() const {
        if (absorbed.hasTerms() && !force.getIncludeDirectSpace())
            refuse("direct space was turned off");
        if (absorbed.hasPairs)
            checkPairSettings();
        if (absorbed.hasField) {
            expect(now.method == then.method, "nonbonded method");
            expect(isSame(now.cutoff, then.cutoff), "cutoff");
            expect(isSame(now.solventDielectric, then.solventDielectric), "reaction field dielectric");
        }
        if (absorbed.hasExceptions() || (absorbed.hasField && force.getUseFullReactionField()))
            expect(now.exceptionsArePeriodic == then.exceptionsArePeriodic, "periodicity of exceptions");
    }

    void checkCounts() const {
        const bool coversAllPairs = absorbed.hasPairs || absorbed.hasField;
        // Only a C++ assignment makes a list shorter.
        const auto fits = [&](size_t count, size_t before) {
            return coversAllPairs ? count == before : count >= before;
        };
        expect(fits(force.getNumParticles(), absorbed.particles.size()), "number of particles");
        expect(fits(force.getNumExceptions(), absorbed.exceptions.size()), "number of exceptions");
    }

    void checkParticles(int first, int last) const {
        const ParticleRow *const rows = particleRowsOf(force);
        for (int i = first; i <= std::min(last, int(absorbed.particles.size()) - 1); i++) {
            if (!isAllowed(rows[i], absorbed.particles[i], absorbed.particleOrigins[i]))
                refuseLennardJones("particle " + std::to_string(i),
                                   force.getMixingRule() == FastNonbondedForce::PairTable);
            if (absorbed.fixesCharges && !isSame(rows[i].charge, absorbed.particles[i].charge))
                refuse("the charge of particle " + std::to_string(i) + " was changed");
        }
    }

    void checkExceptions() const {
        const ExceptionRow *const rows = exceptionRowsOf(force);
        for (size_t i = 0; i < absorbed.exceptions.size(); i++) {
            const ExceptionRow &row = rows[i], &before = absorbed.exceptions[i];
            const Origin origin = absorbed.exceptionOrigins[i];
            if (origin != Origin::Own && !isAllowed(row, before, origin))
                refuseLennardJones("exception " + std::to_string(i), false);
            if (absorbed.fixesChargeProducts && !isSame(row.chargeProduct, before.chargeProduct))
                refuse("the charge product of exception " + std::to_string(i) + " was changed");
            if (std::minmax(row.first, row.second) != std::minmax(before.first, before.second) &&
                (origin != Origin::Own || absorbed.hasPairs || absorbed.hasField))
                refuse("the particles of exception " + std::to_string(i) + " were changed");
        }
    }

    // accelerate absorbs nothing where there is such an offset.
    void checkOffsets() const {
        for (const OffsetEntry &offset : particleOffsetsOf(force))
            if ((offset.movesLennardJones() && isAbsorbed(absorbed.particleOrigins, offset.target)) ||
                (offset.charge != 0 && absorbed.fixesCharges))
                refuse("particle offset " + std::to_string(offset.index) + " was set");
        for (const OffsetEntry &offset : exceptionOffsetsOf(force))
            if ((offset.movesLennardJones() && isAbsorbed(absorbed.exceptionOrigins, offset.target)) ||
                (offset.charge != 0 && absorbed.fixesChargeProducts))
                refuse("exception offset " + std::to_string(offset.index) + " was set");
    }

    // A factory sees sigma, epsilon and stock's settings, and takes them for all that there is.
    void checkFactory(const OpenMM::System &system) const {
        int stericsForces = 0;
        for (int i = 0; i < system.getNumForces(); i++)
            stericsForces += isStericsForce(system.getForce(i)) ? 1 : 0;
        const bool showsAll = force.getMixingRule() == FastNonbondedForce::LorentzBerthelot &&
                              now.modifier == FastNonbondedForce::NoModifier &&
                              force.getLJCutoffDistance() == 0 && force.getNumCouplings() == 0 &&
                              !absorbed.hasField;
        if ((absorbed.hasPairs || absorbed.hasField) && !showsAll && stericsForces > absorbed.stericsForces)
            refuseEdit(force.getName(), "the System was made alchemical",
                       " The forces with lambda_sterics were built from a sigma and an epsilon that do not "
                       "describe the absorbed terms.");
    }

    void checkPairSettings() const {
        // These three differ in Coulomb's terms alone.
        const auto formOf = [](NonbondedForce::NonbondedMethod method) {
            const bool isEwald = method == NonbondedForce::Ewald || method == NonbondedForce::PME;
            return isEwald ? NonbondedForce::CutoffPeriodic : method;
        };
        expect(formOf(now.method) == formOf(then.method), "nonbonded method");
        if (now.method == NonbondedForce::NoCutoff)
            return;
        if (force.getLJCutoffDistance() == 0)
            expect(isSame(now.cutoff, then.cutoff), "cutoff");
        if (force.usesPeriodicBoundaryConditions())
            expect(now.usesCorrection == then.usesCorrection, "use of the dispersion correction");
        // A script that has chosen another modifier knows whose terms it modifies.
        if (now.modifier != then.modifier)
            return;
        expect(now.usesSwitch == then.usesSwitch, "use of the switching function");
        if (now.usesSwitch || now.modifier > FastNonbondedForce::PotentialShift)
            expect(isSame(now.switchDistance, then.switchDistance), "switching distance");
    }

private:
    void expect(bool isKept, const char *setting) const {
        if (!isKept)
            refuse(std::string("the ") + setting + " was changed");
    }

    [[noreturn]] void refuse(const std::string &edit) const { refuseEdit(force.getName(), edit, IF_MEANT); }

    [[noreturn]] void refuseLennardJones(const std::string &entry, bool isUnderTable) const {
        refuseEdit(force.getName(), "the sigma or epsilon of " + entry + " was changed",
                   std::string(" To change a charge alone, write back the sigma and epsilon that the force's "
                               "getter gives.") +
                       (isUnderTable
                            ? " The force's pair table takes their place; setTypePairParameters changes it."
                            : IF_MEANT));
    }

    const FastNonbondedForce &force;
    const AbsorbedTerms &absorbed;
    const SharedSettings now, then;
};

} // namespace

void checkLaterEdits(const NonbondedForce &force) {
    if (!additionsOf(force).absorbed)
        return;
    const Checker checker(force);
    checker.checkSources();
    checker.checkSettings();
    checker.checkCounts();
    checker.checkParticles(0, force.getNumParticles() - 1);
    checker.checkExceptions();
    checker.checkOffsets();
}

void checkLaterEdits(const NonbondedForce &force, const OpenMM::System &system) {
    if (additionsOf(force).absorbed)
        Checker(force).checkFactory(system);
    checkLaterEdits(force);
}

void checkLaterUpdate(const NonbondedForce &force, int firstParticle, int lastParticle) {
    if (!additionsOf(force).absorbed)
        return;
    const Checker checker(force);
    // An update reads the settings for the correction alone.
    if (force.getUseDispersionCorrection() && additionsOf(force).absorbed->hasPairs)
        checker.checkPairSettings();
    checker.checkCounts();
    checker.checkParticles(firstParticle, lastParticle);
    checker.checkExceptions();
    checker.checkOffsets();
}

GroupMove::GroupMove(const NonbondedForce &force) : forceName(force.getName()) {
    const auto &absorbed = additionsOf(force).absorbed;
    if (absorbed && absorbed->group != AbsorbedTerms::NO_GROUP)
        bothGroups = (1U << absorbed->group) ^ (1U << force.getForceGroup());
}

void GroupMove::check(int groups) const {
    const unsigned asked = groups & bothGroups;
    if (asked != 0 && asked != bothGroups)
        refuseEdit(forceName, "the force group was changed", IF_MEANT);
}

} // namespace fastnb
