#include "openmm/step/topology.h"

#include "openmm/step/thermostat_pairs.h"

#include <openmm/HarmonicAngleForce.h>
#include <openmm/VirtualSite.h>

#include <array>
#include <deque>
#include <vector>

using OpenMM::Vec3;

namespace fastnb {
namespace {

using Parents = std::vector<SiteParent>;

void copy(const Vec3 &vector, double *to) {
    for (int axis = 0; axis < 3; axis++)
        to[axis] = vector[axis];
}

template <class Average> bool readAverage(const OpenMM::VirtualSite &any, Parents &parents) {
    const auto *const site = dynamic_cast<const Average *>(&any);
    for (int i = 0; site != nullptr && i < site->getNumParticles(); i++)
        parents.push_back({site->getParticle(i), {site->getWeight(i), 0, 0}});
    return site != nullptr;
}

// Gives no parents for a kind that OpenMM does not know, and so treats as any massless particle.
Site readSite(const OpenMM::VirtualSite &any, Parents &parents) {
    Site site = {};
    if (readAverage<OpenMM::TwoParticleAverageSite>(any, parents) ||
        readAverage<OpenMM::ThreeParticleAverageSite>(any, parents)) {
        site.kind = SITE_AVERAGE;
    } else if (const auto *const outside = dynamic_cast<const OpenMM::OutOfPlaneSite *>(&any)) {
        site.kind = SITE_OUT_OF_PLANE;
        site.offset[2] = outside->getWeightCross();
        parents = {{any.getParticle(0), {1 - outside->getWeight12() - outside->getWeight13(), -1, -1}},
                   {any.getParticle(1), {outside->getWeight12(), 1, 0}},
                   {any.getParticle(2), {outside->getWeight13(), 0, 1}}};
    } else if (const auto *const local = dynamic_cast<const OpenMM::LocalCoordinatesSite *>(&any)) {
        site.kind = SITE_LOCAL;
        copy(local->getLocalPosition(), site.offset);
        std::vector<double> origin, x, y;
        local->getOriginWeights(origin);
        local->getXWeights(x);
        local->getYWeights(y);
        for (int i = 0; i < any.getNumParticles(); i++)
            parents.push_back({any.getParticle(i), {origin[i], x[i], y[i]}});
    } else if (const auto *const image = dynamic_cast<const OpenMM::SymmetrySite *>(&any)) {
        site.kind = image->getUseBoxVectors() ? SITE_SYMMETRY_IN_BOX : SITE_SYMMETRY;
        copy(image->getOffsetVector(), site.offset);
        std::array<Vec3, 3> rows;
        image->getRotationMatrix(rows[0], rows[1], rows[2]);
        for (int axis = 0; axis < 3; axis++)
            copy(rows[axis], site.rotation[axis]);
        parents = {{any.getParticle(0), {1, 0, 0}}};
    }
    site.parent_count = int(parents.size());
    site.parents = parents.data();
    return site;
}

std::vector<RestAngle> readAngles(const OpenMM::System &system) {
    std::vector<RestAngle> angles;
    for (int index = 0; index < system.getNumForces(); index++) {
        const auto *const force = dynamic_cast<const OpenMM::HarmonicAngleForce *>(&system.getForce(index));
        for (int i = 0; force != nullptr && i < force->getNumAngles(); i++) {
            RestAngle &angle = angles.emplace_back();
            force->getAngleParameters(i, angle.atoms[0], angle.atoms[1], angle.atoms[2], angle.angle,
                                      angle.stiffness);
        }
    }
    return angles;
}

} // namespace

Status findConstraintGroups(const OpenMM::System &system, const OpenMM::Integrator &integrator,
                            int largestCoupledBlock, ConstraintGroups &groups) {
    std::vector<double> masses;
    std::vector<Site> sites;
    std::deque<Parents> parents;
    for (int atom = 0; atom < system.getNumParticles(); atom++) {
        masses.push_back(system.getParticleMass(atom));
        if (!system.isVirtualSite(atom))
            continue;
        Site site = readSite(system.getVirtualSite(atom), parents.emplace_back());
        site.atom = atom;
        if (site.parent_count > 0)
            sites.push_back(site);
    }
    std::vector<Constraint> constraints(system.getNumConstraints());
    for (size_t i = 0; i < constraints.size(); i++)
        system.getConstraintParameters(int(i), constraints[i].atoms[0], constraints[i].atoms[1],
                                       constraints[i].length);
    const std::vector<RestAngle> angles = readAngles(system);
    const std::optional<ParticlePairs> wanted = pairsOf(integrator, system);
    if (!wanted)
        return status_fail(STATUS_UNSUPPORTED, "the parts of the CompoundIntegrator have different pairs");
    std::vector<AtomPair> pairs;
    for (const auto &[first, second] : *wanted)
        pairs.push_back({{first, second}});
    const Topology topology = {int(masses.size()),  int(constraints.size()),
                               int(sites.size()),   masses.data(),
                               constraints.data(),  sites.data(),
                               int(angles.size()),  angles.data(),
                               largestCoupledBlock, int(pairs.size()),
                               pairs.data()};
    return constraint_groups_find(&topology, &groups);
}

} // namespace fastnb
