// What the host finds out about a force: inert particles, members, hoisting and the long-range correction.
#include "openmm/custom/custom_model.h"
#include "support/check.h"

#include <openmm/OpenMMException.h>

#include <numeric>

using namespace fastnb;
using OpenMM::CustomNonbondedForce;

namespace {

// With the parameters m and e, and the global g.
CustomNonbondedForce forceOf(const char *energy, const std::vector<std::vector<double>> &particles) {
    CustomNonbondedForce force(energy);
    force.addPerParticleParameter("m");
    force.addPerParticleParameter("e");
    force.addGlobalParameter("g", 0);
    for (const std::vector<double> &parameters : particles)
        force.addParticle(parameters);
    return force;
}

struct Loaded {
    explicit Loaded(const CustomNonbondedForce &force) : groups(force), model(force, {}, groups, 2) {
        set(force, 0, force.getNumParticles() - 1);
    }

    void set(const CustomNonbondedForce &force, int first, int last) {
        model.setParticles(force, first, last,
                           [&](int, const double *, bool isInert) { inert.push_back(isInert); });
    }

    InteractionGroups groups;
    CustomModel model;
    std::vector<bool> inert;
};

size_t occurrences(const std::string &text, const std::string &word) {
    size_t count = 0;
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1))
        count++;
    return count;
}

void testInertParticles() {
    const auto isInert = [](const char *energy) {
        const Loaded loaded(forceOf(energy, {{0.1, 0}, {0.1, 0.5}}));
        CHECK(!loaded.inert[1]);
        return bool(loaded.inert[0]);
    };
    CHECK(isInert("e1*e2*(4*exp(16*y) - 16*exp(4*y)); y = 1 - r/(m1 + m2)"));
    CHECK(isInert("select(step(r - g), sqrt(e1*e2)/r^6, g*e1*e2/(m1 + m2))"));
    CHECK(!isInert("(e1 + e2)/r"));
    CHECK(!isInert("e1*e2/r + g")); // although g is zero by default
    CHECK(!isInert("(e1*e2)^g/r"));
    CHECK(!isInert("e1/r"));
    CHECK(!isInert("e1*e2*(r + sqrt(-m1) + sqrt(-m2))")); // zero times NaN
}

void testHoisting() {
    const Loaded loaded(
        forceOf("erf(g)*sqrt(e1)*sqrt(e2)*(x^12 - x^6) + tanh(g*m1) + tanh(g*m2); x = (m1 + m2)/r", {}));
    const std::string &source = loaded.model.code.source;
    CHECK(occurrences(source, "erf") + occurrences(source, "sqrt") + occurrences(source, "pow") == 0);
    CHECK(occurrences(source, "/") == 0);
    CHECK(occurrences(source, "tanh") == 1 && source.find("tanh") < source.find("custom_pair"));
    CHECK(loaded.model.code.valueCount == 3);
}

std::set<int> range(int first, int end) {
    std::vector<int> particles(end - first);
    std::iota(particles.begin(), particles.end(), first);
    return {particles.begin(), particles.end()};
}

void testGroups() {
    CustomNonbondedForce force = forceOf("1/r", std::vector<std::vector<double>>(3000, {0, 0}));
    force.addInteractionGroup(range(4, 2000), range(0, 4));
    force.addInteractionGroup(range(0, 6), range(2, 8));
    force.addInteractionGroup({2500}, {});
    const InteractionGroups groups(force);
    const auto count = [&](int a, int b) {
        return groups.multiplicity(groups.classOf(a), groups.classOf(b));
    };
    CHECK(count(100, 0) == 1 && count(0, 100) == -1);
    CHECK(fabs(count(2, 4)) == 2 && count(2, 3) == 1 && count(0, 1) == 0 && count(6, 7) == 0 &&
          count(100, 5) == 0);
    CHECK(groups.isInNoPair(2500) && groups.isInNoPair(2999) && !groups.isInNoPair(1999));
    CHECK(groups.members(true) == std::vector<int>({0, 1, 2, 3, 4, 5}));

    force.addInteractionGroup(range(0, 1000), range(1000, 3000));
    CHECK(InteractionGroups(force).members(true).empty());
    CHECK(InteractionGroups(force).members(false).size() == 1000);
}

CustomNonbondedForce correctedForce(const char *energy, const std::vector<std::vector<double>> &particles) {
    CustomNonbondedForce force = forceOf(energy, particles);
    force.setNonbondedMethod(CustomNonbondedForce::CutoffPeriodic);
    force.setUseLongRangeCorrection(true);
    force.addEnergyParameterDerivative("g");
    return force;
}

// The integral of r^-4 from 1 is a third. Kinds come and go, and their places are used again.
void testCorrectionFollowsUpdates() {
    std::vector<std::vector<double>> particles(12);
    for (size_t i = 0; i < particles.size(); i++)
        particles[i] = {0, 1.0 + double(i % 9)};
    CustomNonbondedForce force = correctedForce("g*e1*e2/r^6", particles);
    Loaded loaded(force);
    LongRangeCorrection &correction = *loaded.model.correction; // NOLINT(bugprone-unchecked-optional-access)
    for (int update = 0; update < 40; update++) {
        double sum = 0;
        for (size_t i = 0; i < particles.size(); i++)
            for (size_t j = 0; j <= i; j++)
                sum += particles[i][1] * particles[j][1] / 3;
        const double expected = 4 * M_PI * 12 / 13 * sum, g = update % 8 < 6 ? 2 : 3;
        CHECK_CLOSE(correction.energy({g}), g * expected, 1e-5 * expected);
        CHECK_CLOSE(correction.derivative(0, {g}), expected, 1e-5 * expected);

        const int changed = update * 5 % 12;
        particles[changed][1] = 0.5 * (update % 7);
        force.setParticleParameters(changed, particles[changed]);
        loaded.set(force, changed, changed);
    }
}

void testDivergentCorrectionRaises() {
    Loaded loaded(correctedForce("g/r", {{0, 0}}));
    try {
        loaded.model.correction->energy({1}); // NOLINT(bugprone-unchecked-optional-access)
    } catch (const OpenMM::OpenMMException &error) {
        CHECK(strstr(error.what(), "did not converge"));
        return;
    }
    FAIL("the correction of 1/r has a value");
}

} // namespace

int main() {
    testInertParticles();
    testHoisting();
    testGroups();
    testCorrectionFollowsUpdates();
    testDivergentCorrectionRaises();
}
