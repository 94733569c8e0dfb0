// What a CustomNonbondedForce computes at present, and the device's inputs for it. It needs no device.
#pragma once

#include "openmm/custom/groups.h"
#include "openmm/custom/long_range.h"
#include "openmm/custom/pair_code.h"

#include <functional>

namespace fastnb {

// Those of a force that is about to enter a Context.
std::vector<bool> periodicityOfTables(const OpenMM::CustomNonbondedForce &force);

class CustomModel {
public:
    // With the device's parameters for a particle, and whether all of its pairs are zero.
    using ParticleSink = std::function<void(int particle, const double *parameters, bool isInert)>;

    // Reads all but the particles' parameters. The groups must outlive this object.
    CustomModel(const OpenMM::CustomNonbondedForce &force, const std::vector<bool> &isPeriodic,
                const InteractionGroups &groups, int threadCount);
    CustomModel(const CustomModel &) = delete;
    CustomModel &operator=(const CustomModel &) = delete;

    enum class TableChange { None, Values, Shape };
    // A new shape needs a new model, and leaves this one as it was. After new values, set all particles
    // again.
    TableChange updateTables(const OpenMM::CustomNonbondedForce &force);
    void setParticles(const OpenMM::CustomNonbondedForce &force, int first, int last,
                      const ParticleSink &sink);

    std::vector<double> deviceGlobals(const std::vector<double> &globals) const;

    // Its own, then the groups'.
    Tables tables;
    PairExpression expression;
    const PairCode code;
    std::optional<LongRangeCorrection> correction;

private:
    NodeId addMultiplicity(const InteractionGroups &interactionGroups);

    const InteractionGroups &groups;
    Routine bothOrders; // the energy, for each order of the pair
    std::vector<int> updateCounts;
};

} // namespace fastnb
