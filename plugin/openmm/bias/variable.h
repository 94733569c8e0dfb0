// The energy of one Force, as a variable of a bias; see engine/bias/bias.h.
#pragma once

#include "openmm/bias/expression.h"

#include <openmm/Force.h>
#include <openmm/System.h>

#include <optional>

namespace fastnb {

// What an expression calls the geometry of its term.
enum class Geometry {
    None, // it has no terms, but is the deviation of a group
    Point,
    Distance,
    Angle,
    Dihedral,
    Particles, // p1, x1 and so on, with functions of those
    Groups,    // g1 in the place of p1
};

struct ParticleGroup {
    std::vector<int> particles;
    std::vector<double> weights; // as a BiasGroup has them
};

struct Variable {
    // Throws, with the reason, for a force that can't be one. Stock's kernel must have accepted it.
    static Variable read(const OpenMM::Force &force, const OpenMM::System &system);
    // Takes what updateParametersInContext changes on stock's GPU platforms.
    void update(const OpenMM::Force &force, const OpenMM::System &system);

    size_t termCount() const { return corners.empty() ? 0 : corners.size() / cornerCount; }

    Geometry geometry = Geometry::None;
    BiasExpression expression;
    bool isPeriodic = false, rejectsNaN = false;
    std::optional<double> cutoff, switchDistance; // for a distance
    size_t cornerCount = 0;
    std::vector<std::string> parameterNames;
    std::vector<int> corners;
    std::vector<double> parameters;
    std::vector<ParticleGroup> groups;
};

} // namespace fastnb
