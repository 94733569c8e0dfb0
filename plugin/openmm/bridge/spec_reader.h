// Translates a force into the core's ModelSpec, and holds the arrays that the spec points to.
#pragma once

#include "openmm/bridge/differences.h"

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
    void attachArrays(const OpenMM::NonbondedForce &force, ModelSpec &spec);
    void readGlobals(const OpenMM::NonbondedForce &force, ModelSpec &spec);
    template <class Getter>
    void readOffsets(const OpenMM::NonbondedForce &force, Getter get, std::vector<Offset> &offsets) const;
    PairAdditions readPairAdditions(const OpenMM::NonbondedForce &force);
    Alchemy readAlchemy(const OpenMM::NonbondedForce &force);

    std::map<std::string, int> globalIndices;
    std::vector<Parameters> particles;
    std::vector<Exception> exceptions;
    Differences changed;
    std::vector<double> globalDefaults;
    std::vector<Offset> particleOffsets, exceptionOffsets;
    std::vector<int> types, subsets, derivatives;
    std::vector<PairCoefficients> table;
    std::vector<Coupling> couplings;
    std::vector<EndState> particleEnds, exceptionEnds;
};

} // namespace fastnb
