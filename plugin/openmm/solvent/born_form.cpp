#include "openmm/solvent/born_form.h"

#include "openmm/solvent/pattern.h"
#include "openmm/support/error.h"

#include <lepton/CustomFunction.h>
#include <lepton/Exception.h>
#include <lepton/ParsedExpression.h>
#include <lepton/Parser.h>

#include <cmath>
#include <set>

using OpenMM::CustomGBForce;

namespace fastnb {
namespace {

using Patterns = std::vector<std::string>;

// The patterns have the symbols of all_pairs/solvent.h.
constexpr const char *DEFINITIONS = "; sphere = select(step(r + s2 - a1), 0.5*(1/L - 1/U + 0.25*(r - "
                                    "s2^2/r)*(1/U^2 - 1/L^2) + 0.5*log(L/U)/r), 0)"
                                    "; U = r + s2; L = max(a1, abs(r - s2))"
                                    "; neck = step((a1 + neckOffset) + (a2 + neckOffset) + neckCut - "
                                    "r)*height(type1, type2)/(1 + 100*d^2 + 3e5*d^6)"
                                    "; d = r - peak(type1, type2)"
                                    "; p = I*a"
                                    "; f = sqrt(r^2 + B1*B2*exp(-r^2/(4*B1*B2)))";

[[noreturn]] void refuse(const std::string &reason) {
    throw Error(FASTNB_UNSUPPORTED, reason);
}

[[noreturn]] void refuseForm() {
    refuse("it is none of OpenMM's models HCT, OBC1, OBC2, GBn and GBn2");
}

class Recognition {
public:
    explicit Recognition(const CustomGBForce &force) : force(force) {
        for (int i = 0; i < force.getNumTabulatedFunctions(); i++) {
            ownFunctions[force.getTabulatedFunctionName(i)] = &table;
            tables[addName(force.getTabulatedFunctionName(i))] = i;
        }
        for (int i = 0; i < force.getNumPerParticleParameters(); i++)
            parameters[addName(force.getPerParticleParameterName(i))] = i;
        roles.assign("r", "r");
    }

    BornForm run() {
        if (force.getNumComputedValues() != 2)
            refuseForm();
        readComputedValue(0, "I", CustomGBForce::ParticlePairNoExclusions,
                          {"sphere", "sphere + neckScale*neck"});
        readComputedValue(1, "B", CustomGBForce::SingleParticle,
                          {"1/(1/a - I)", "1/(1/a - tanh(alpha*p + gamma*p^3)/(a + offset))",
                           "1/(1/a - tanh(p - beta*p^2 + gamma*p^3)/(a + offset))",
                           "1/(1/a - tanh(alpha*p - beta*p^2 + gamma*p^3)/(a + offset))"});
        for (int i = 0; i < force.getNumEnergyTerms(); i++)
            readEnergyTerm(i);
        BornForm form;
        fillRadii(form);
        fillEnergy(form);
        if (roles.has("neckScale"))
            fillNecks(form);
        return form;
    }

private:
    // OpenMM's platforms disagree on a name with two meanings.
    const std::string &addName(const std::string &name) {
        if (!names.insert(name).second)
            refuse("the name '" + name + "' has two meanings in it");
        return name;
    }

    bool matchesAny(const std::string &text, const Patterns &patterns) {
        const Lepton::ParsedExpression expression = Lepton::Parser::parse(text, ownFunctions);
        for (const std::string &pattern : patterns) {
            const auto parsed =
                Lepton::Parser::parse(pattern + DEFINITIONS, {{"peak", &table}, {"height", &table}});
            if (roles.match(parsed.getRootNode(), expression.getRootNode()))
                return true;
        }
        return false;
    }

    void readComputedValue(int index, const char *role, CustomGBForce::ComputationType wanted,
                           const Patterns &patterns) {
        std::string name, text;
        CustomGBForce::ComputationType type = wanted;
        force.getComputedValueParameters(index, name, text, type);
        roles.assign(role, addName(name));
        if (type != wanted || !matchesAny(text, patterns))
            refuseForm();
    }

    // Each kind of term has a role of its own, and may appear once.
    void readEnergyTerm(int index) {
        std::string text;
        CustomGBForce::ComputationType type = CustomGBForce::SingleParticle;
        force.getEnergyTermParameters(index, text, type);
        const auto isNew = [&](const char *role, const Patterns &patterns) {
            return !roles.has(role) && matchesAny(text, patterns);
        };
        const auto isNewWithSalt = [&](const char *role, const Patterns &patterns) {
            return isNew(role, patterns) && ++termsWithSalt > 0;
        };
        const std::string screened = "pair*(inside - exp(decay*f)/outside)*q1*q2";
        bool isKnown = false;
        if (type == CustomGBForce::SingleParticle)
            isKnown = isNew("self", {"self*q^2/B"}) ||
                      isNewWithSalt("self", {"self*(inside - exp(decay*B)/outside)*q^2/B"}) ||
                      isNew("tension", {"tension*(R + probe)^2*(R/B)^6; R = a + surfaceOffset"});
        else if (type == CustomGBForce::ParticlePairNoExclusions)
            isKnown = isNew("pair", {"pair*q1*q2/f", "pair*q1*q2*(1/f - shift)"}) ||
                      isNewWithSalt("pair", {screened + "/f", screened + "*(1/f - shift)"});
        if (!isKnown)
            refuseForm();
    }

    // A role that no pattern had is `absent`.
    double constant(const char *role, double absent = 0) const {
        if (roles.has(role) && !std::holds_alternative<double>(roles[role]))
            refuseForm();
        return roles.has(role) ? std::get<double>(roles[role]) : absent;
    }

    int indexIn(const std::map<std::string, int> &indices, const char *role) const {
        const auto found = indices.find(std::get<std::string>(roles[role]));
        if (found == indices.end())
            refuseForm();
        return found->second;
    }

    ValueSource source(const char *role, double absent = 0) const {
        const bool isName = roles.has(role) && std::holds_alternative<std::string>(roles[role]);
        return isName ? ValueSource{indexIn(parameters, role), 0} : ValueSource{-1, constant(role, absent)};
    }

    void fillRadii(BornForm &form) const {
        form.radius = source("a");
        form.scaledRadius = source("s");
        form.alpha = source("alpha", 1);
        form.beta = source("beta");
        form.gamma = source("gamma");
        form.constants.has_plain_radii = !roles.has("offset");
        form.constants.offset = constant("offset");
    }

    void fillEnergy(BornForm &form) const {
        const double strength = -constant("pair");
        if (!roles.has("self") || !roles.has("pair") || -2 * constant("self") != strength ||
            termsWithSalt == 1)
            refuseForm();
        form.charge = source("q");
        form.surface = {constant("tension"), constant("probe"), constant("surfaceOffset")};
        form.constants.solute = strength * constant("inside", 1);
        form.constants.solvent = roles.has("outside") ? strength / constant("outside") : 0;
        form.constants.kappa = -constant("decay");
        form.constants.shift = constant("shift");
    }

    void fillNecks(BornForm &form) const {
        form.neckType = source("type");
        form.peakTable = indexIn(tables, "peak");
        form.heightTable = indexIn(tables, "height");
        form.neckScale = constant("neckScale");
        form.constants.neck_gap = 2 * constant("neckOffset") + constant("neckCut");
    }

    const CustomGBForce &force;
    Lepton::PlaceholderFunction table{2};
    std::map<std::string, Lepton::CustomFunction *> ownFunctions;
    std::set<std::string> names = {"r", "x", "y", "z"};
    std::map<std::string, int> parameters, tables;
    Roles roles;
    int termsWithSalt = 0;
};

} // namespace

double SurfaceTerm::factorFor(double radius) const {
    const double outer = radius + offset;
    return tension * std::pow(outer + probe, 2) * std::pow(outer, 6);
}

BornForm recognizeBornForm(const CustomGBForce &force) try {
    if (force.getNumGlobalParameters() > 0 || force.getNumEnergyParameterDerivatives() > 0)
        refuse("it has global parameters");
    if (force.getNumExclusions() > 0)
        refuse("it has exclusions");
    return Recognition(force).run();
} catch (const Lepton::Exception &) {
    refuseForm();
}

} // namespace fastnb
