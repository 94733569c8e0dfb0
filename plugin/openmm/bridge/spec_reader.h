// Translates a force into the core's ModelSpec, which points into the force and into this reader.
#pragma once

#include "openmm/bridge/differences.h"
#include "openmm/force/offsets.h"

#include <openmm/NonbondedForce.h>
#include <openmm/System.h>

#include <map>
#include <string>
#include <vector>

namespace fastnb {

class SpecReader {
public:
    explicit SpecReader(const std::vector<std::string> &globalNames);

    ModelSpec readAll(const OpenMM::System &system, const OpenMM::NonbondedForce &force);

    // Turns a copy of a model's spec into the force's present one, as far as model_update reads it.
    UpdateScope readChanges(const OpenMM::NonbondedForce &force, Range suspects, bool withAdditions,
                            OpenMM::ThreadPool *pool, ModelSpec &spec);

private:
    int findGlobal(const std::string &name, const std::string &user) const;
    void readGlobals(const OpenMM::NonbondedForce &force, ModelSpec &spec);
    void numberOffsets(const std::vector<OffsetEntry> &entries, std::vector<Offset> &offsets) const;
    PairAdditions readPairAdditions(const OpenMM::NonbondedForce &force);
    Alchemy readAlchemy(const OpenMM::NonbondedForce &force);

    std::map<std::string, int> globalIndices;
    Differences changed;
    std::vector<double> globalDefaults;
    std::vector<Offset> particleOffsets, exceptionOffsets;
    std::vector<int> types, subsets, derivatives;
    std::vector<PairCoefficients> table;
    std::vector<Coupling> couplings;
    std::vector<EndState> particleEnds, exceptionEnds;
};

} // namespace fastnb
