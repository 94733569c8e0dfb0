// What a CustomNonbondedForce computes at present, and the device's inputs for it. It needs no device.
#pragma once

#include "openmm/custom/groups.h"
#include "openmm/custom/long_range.h"
#include "openmm/custom/pair_code.h"

#include <functional>

namespace fastnb {

class CustomModel {
public:
    // With the device's parameters for a particle, and whether all of its pairs are zero.
    using ParticleSink = std::function<void(int particle, const double *parameters, bool isInert)>;

    // Reads all but the particles' parameters. The groups must outlive this object.
    CustomModel(const OpenMM::CustomNonbondedForce &force, const std::vector<bool> &isPeriodic,
                const InteractionGroups &groups, int threadCount, bool isInFloats = false);
    CustomModel(const CustomModel &) = delete;
    CustomModel &operator=(const CustomModel &) = delete;

    enum class TableChange { None, Values, Shape };
    // A new shape needs a new model, and leaves this one as it was. After new values, set all particles
    // again.
    TableChange updateTables(const OpenMM::CustomNonbondedForce &force);
    void setParticles(const OpenMM::CustomNonbondedForce &force, int first, int last,
                      const ParticleSink &sink);

    std::vector<double> deviceGlobals(const std::vector<double> &globals);

    // Whether the numbers so far need code whose products are in the written order, which it does not have.
    bool needsWrittenOrder() const { return isExtreme && products == Products::Regrouped; }
    // Replaces the code for good. The device then needs the globals and all the particles again.
    void takeWrittenOrder();
    void repeatParticles(const ParticleSink &sink);

    // Its own, then the groups'.
    Tables tables;
    const PairExpression expression;
    const std::optional<int> multiplicities; // the groups' table
    PairCode code;
    std::optional<LongRangeCorrection> correction;

private:
    void convertParticles(int first, int last, const ParticleSink &sink);
    double *rowOf(int particle) { return rows.data() + size_t(particle) * rowLength; }

    const InteractionGroups &groups;
    const size_t rowLength;
    std::vector<double> rows; // each particle's parameters, and its class
    std::vector<int> updateCounts;
    Products products = Products::Regrouped;
    bool isExtreme;
};

} // namespace fastnb
