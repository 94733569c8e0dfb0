#include "openmm/convert/check/reference_check.h"

#include "openmm/convert/check/force_subset.h"
#include "openmm/convert/symbolic/refusal.h"
#include "openmm/dispatch/dispatch.h"
#include "openmm/force/additions.h"
#include "openmm/support/private_integrator.h"

#include <openmm/Context.h>
#include <openmm/Platform.h>
#include <openmm/State.h>
#include <openmm/System.h>

#include <cmath>

using OpenMM::Vec3;

namespace fastnb {
namespace {

constexpr int SITES_PER_EDGE = 4;
constexpr size_t SITE_COUNT = size_t{SITES_PER_EDGE} * SITES_PER_EDGE * SITES_PER_EDGE;
constexpr int CLASS_EXAMPLES = 32, PAIR_EXAMPLES = 16; // together they fill at most all sites
constexpr double NEAR_SPACING = 0.31, FAR_SPACING = 1.25, BOX_EDGE = SITES_PER_EDGE * FAR_SPACING; // cutoffs
constexpr double TOLERANCE = 1e-8, ROUNDING = 1e-11;
constexpr double CORRECTION_TOLERANCE = 2e-4; // OpenMM integrates it roughly, in single precision

enum Group { CUSTOM, BEFORE, AFTER, GROUP_COUNT };

OpenMM::Platform &referencePlatform() {
    return OpenMM::Platform::getPlatformByName("Reference");
}

// A C program need not have loaded the plugin for this platform.
bool engineIsOnReference() {
    OpenMM::System system;
    system.addParticle(1);
    auto *const force = new FastNonbondedForce;
    system.addForce(force);
    force->addParticle(0, 1, 0);
    PrivateIntegrator integrator;
    OpenMM::Context context(system, integrator, referencePlatform());
    return findDispatcher(implOf(context), *force) != nullptr;
}

// Every third particle lies in another periodic image, which shows who applies the box.
std::vector<Vec3> lattice(int count, double cutoff, double spacing) {
    std::vector<Vec3> positions;
    for (int i = 0; i < count; i++) {
        const int x = i % SITES_PER_EDGE, y = i / SITES_PER_EDGE % SITES_PER_EDGE;
        const int z = i / (SITES_PER_EDGE * SITES_PER_EDGE);
        const Vec3 jitter(std::sin(1.0 + 7 * i), std::sin(2.0 + 11 * i), std::sin(3.0 + 13 * i));
        const Vec3 image(i % 3 == 2 ? BOX_EDGE : 0, 0, 0);
        positions.push_back((Vec3(x, y, z) * spacing + jitter * 0.03 + image) * cutoff);
    }
    return positions;
}

using States = std::array<OpenMM::State, GROUP_COUNT>;

States evaluate(OpenMM::Context &context, const std::vector<Vec3> &positions) {
    context.setPositions(positions);
    States states;
    for (int group = 0; group < GROUP_COUNT; group++)
        states[group] = context.getState(OpenMM::State::Energy | OpenMM::State::Forces, false, 1 << group);
    return states;
}

double length(const Vec3 &vector) {
    return std::sqrt(vector.dot(vector));
}

// Far apart, only the long-range correction is left, so it is compared apart from the pairs.
bool addsUp(const States &near, const States &far, double cutoff) {
    double error = 0, size = 0, background = 0;
    for (size_t i = 0; i < near[CUSTOM].getForces().size(); i++) {
        error +=
            length(near[AFTER].getForces()[i] - near[BEFORE].getForces()[i] - near[CUSTOM].getForces()[i]);
        size += length(near[CUSTOM].getForces()[i]);
        background += length(near[BEFORE].getForces()[i]);
    }
    const auto energy = [](const States &states, Group group) { return states[group].getPotentialEnergy(); };
    const auto excess = [&](const States &states) {
        return energy(states, AFTER) - energy(states, BEFORE) - energy(states, CUSTOM);
    };
    const double forceLimit = TOLERANCE * size + ROUNDING * background;
    const double energyLimit = forceLimit * cutoff + TOLERANCE * std::abs(energy(near, CUSTOM)) +
                               ROUNDING * std::abs(energy(near, BEFORE));
    return error <= forceLimit && std::abs(excess(near) - excess(far)) <= energyLimit &&
           std::abs(excess(far)) <= energyLimit + CORRECTION_TOLERANCE * std::abs(energy(far, CUSTOM));
}

// The defaults, then both ends and two points between, where the lambdas differ from each other.
std::vector<Globals> statesToTry(const FastNonbondedForce &force) {
    std::vector<Globals> states(force.getNumCouplings() > 0 ? 5 : 1);
    double part = 0;
    for (const NamedCoupling &coupling : additionsOf(force).couplings) {
        const std::string &scale = coupling.globals[KNOB_SCALE];
        if (scale.empty())
            continue;
        part = std::fmod(part + 0.382, 1);
        states[1][scale] = 0;
        states[2][scale] = part;
        states[3][scale] = 1 - part;
        states[4][scale] = 1;
    }
    return states;
}

void checkOnReference(const CustomForces &customs, Selection selection, const FastNonbondedForce *before,
                      const FastNonbondedForce &after) {
    if (!engineIsOnReference())
        return;
    const bool hasCutoff = after.getNonbondedMethod() != OpenMM::NonbondedForce::NoCutoff;
    const double cutoff = hasCutoff ? after.getCutoffDistance() : 1, edge = BOX_EDGE * cutoff;
    OpenMM::System system;
    system.setDefaultPeriodicBoxVectors({edge, 0, 0}, {0, edge, 0}, {0, 0, edge});
    for (auto &[particle, index] : selection)
        index = system.addParticle(1);
    const auto add = [&](const auto &force, Group group) {
        system.getForce(system.addForce(forceSubset(force, selection).release())).setForceGroup(group);
    };
    for (const auto *const custom : customs.pairs)
        add(*custom, CUSTOM);
    for (const auto *const custom : customs.bonds)
        add(*custom, CUSTOM);
    if (before != nullptr)
        add(*before, BEFORE);
    add(after, AFTER);

    PrivateIntegrator integrator;
    OpenMM::Context context(system, integrator, referencePlatform());
    for (const Globals &state : statesToTry(after)) {
        for (const auto &[name, value] : state)
            context.setParameter(name, value);
        const States near = evaluate(context, lattice(system.getNumParticles(), cutoff, NEAR_SPACING));
        const States far = evaluate(context, lattice(system.getNumParticles(), cutoff, FAR_SPACING));
        if (!addsUp(near, far, cutoff))
            throw Refusal("its replacement gave another result on a sample of the particles");
    }
}

// Visits up to `limit` indices below `count`, evenly spread.
template <class Visit> void spread(size_t count, size_t limit, Visit visit) {
    const size_t taken = std::min(count, limit);
    for (size_t i = 0; i < taken; i++)
        visit(i * count / taken);
}

} // namespace

void checkOnReference(const OpenMM::CustomNonbondedForce &custom, const ClassPairs &classes,
                      const FastNonbondedForce *before, const FastNonbondedForce &after) {
    Selection selection;
    spread(classes.classCount, CLASS_EXAMPLES, [&](int wanted) {
        const auto example = std::find(classes.classOf.begin(), classes.classOf.end(), wanted);
        selection.emplace(example - classes.classOf.begin(), 0);
    });
    spread(custom.getNumExclusions(), PAIR_EXAMPLES / 2, [&](int exclusion) {
        int first = 0, second = 0;
        custom.getExclusionParticles(exclusion, first, second);
        selection.insert({{first, 0}, {second, 0}});
    });
    spread(custom.getNumParticles(), PAIR_EXAMPLES, [&](int particle) { selection.emplace(particle, 0); });
    checkOnReference({{&custom}, {}}, selection, before, after);
}

void checkOnReference(const Bonds &bonds, const FastNonbondedForce &before, const FastNonbondedForce &after) {
    Selection selection;
    spread(bonds.list.size(), 2 * PAIR_EXAMPLES, [&](size_t bond) {
        const auto [first, second] = bonds.list[bond].particles;
        selection.insert({{first, 0}, {second, 0}});
    });
    checkOnReference({{}, {&bonds.force}}, selection, &before, after);
}

void checkOnReference(const CustomForces &customs, const FastNonbondedForce &before,
                      const FastNonbondedForce &after) {
    std::map<int, std::vector<int>> members;
    for (int i = 0; i < after.getNumParticles(); i++)
        members[after.getParticleSubset(i)].push_back(i);
    Selection selection;
    const auto select = [&](int particle) {
        if (selection.size() < SITE_COUNT)
            selection.emplace(particle, 0);
    };
    for (const auto &entry : members) {
        const std::vector<int> &particles = entry.second;
        spread(particles.size(), std::max<size_t>(CLASS_EXAMPLES / members.size(), 1),
               [&](size_t i) { select(particles[i]); });
    }
    Values parameters;
    for (const auto *const custom : customs.bonds)
        spread(custom->getNumBonds(), PAIR_EXAMPLES / 4, [&](int bond) {
            int first = 0, second = 0;
            custom->getBondParameters(bond, first, second, parameters);
            select(first);
            select(second);
        });
    checkOnReference(customs, selection, &before, after);
}

} // namespace fastnb
