// What accelerate put into a force. On stock OpenMM those terms would not follow the force's setters, so this
// is what later edits are judged by.
#pragma once

#include "openmm/compat/nonbonded_lists.h"
#include "openmm/force/FastNonbondedForce.h"

#include <functional>
#include <string>
#include <vector>

namespace fastnb {

// Whose a particle's or an exception's sigma and epsilon are. The letters are those of the XML.
enum class Origin : char {
    Own = 'o',    // the force's alone
    Moved = 'm',  // a Custom force's, in place of an epsilon of zero
    Summed = 's', // of the force's own terms and a Custom force's together
    Fixed = 'f',  // the force's own, but a change would reach absorbed terms or be hidden by a table
};

// Those of the force's settings that absorbed terms depend on.
struct SharedSettings {
    OpenMM::NonbondedForce::NonbondedMethod method;
    FastNonbondedForce::LJModifier modifier;
    double cutoff, switchDistance, solventDielectric;
    bool usesSwitch, usesCorrection, exceptionsArePeriodic;
};

SharedSettings sharedSettingsOf(const FastNonbondedForce &force);

// A Custom force that has left the System, to which a script may still refer.
struct AbsorbedSource {
    std::string name;
    std::function<bool()> hasChanged;
};

struct AbsorbedTerms {
    static constexpr int NO_GROUP = -1;

    bool hasPairs = false; // Lennard-Jones terms or soft cores
    bool hasField = false; // terms of a reaction field
    bool fixesCharges = false, fixesChargeProducts = false;
    int group = NO_GROUP;  // of the terms that go with the force's own group
    int stericsForces = 0; // how many the System was left with
    std::vector<Origin> particleOrigins, exceptionOrigins;

    // The XML leaves these out: it is written only for a force that passes the checks, which then stands in.
    SharedSettings settings = {};
    std::vector<ParticleRow> particles;
    std::vector<ExceptionRow> exceptions;
    std::vector<AbsorbedSource> sources;

    // Takes the settings, particles and exceptions as they are now.
    void takeValuesOf(const FastNonbondedForce &force);
    bool hasExceptions() const;
    // False if the sources computed nothing.
    bool hasTerms() const { return hasPairs || hasField || hasExceptions(); }
};

// Whether it is of the kind that alchemical factories build from a NonbondedForce's sigma and epsilon.
bool isStericsForce(const OpenMM::Force &force);

} // namespace fastnb
