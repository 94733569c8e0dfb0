// What FastNonbondedForce adds to its base. It is kept outside the object, which convert() can't enlarge.
#pragma once

#include "model/definition/additions.h"
#include "model/definition/alchemy.h"
#include "openmm/force/FastNonbondedForce.h"

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace fastnb {

// A Coupling whose global parameters are still names; an empty one stands for the constant.
struct NamedCoupling {
    int subset1 = 0, subset2 = 0;
    FastNonbondedForce::SoftCoreFunction function = FastNonbondedForce::Beutler;
    bool isReversed = false, isCorrected = true;
    int group = DIRECT_GROUP;
    std::array<std::string, KNOB_COUNT> globals;
    std::array<double, KNOB_COUNT> constants = {1, 0, 0.5, 1, 1, 6};
};

struct LennardJones {
    double sigma, epsilon;
};

struct Additions {
    FastNonbondedForce::MeshMethod meshMethod = FastNonbondedForce::Auto;
    FastNonbondedForce::MixingRule mixingRule = FastNonbondedForce::LorentzBerthelot;
    FastNonbondedForce::LJModifier ljModifier = FastNonbondedForce::NoModifier;
    double ljCutoff = 0, relativeDielectric = 1;
    bool fullReactionField = false;
    int typeCount = 0;
    std::vector<int> types;              // up to the last particle that was given one
    std::vector<PairCoefficients> pairs; // the lower triangle, row by row

    std::vector<int> subsets; // up to the last particle that was given one
    std::vector<NamedCoupling> couplings;
    std::map<int, LennardJones> particleEndStates, exceptionEndStates;
    std::vector<std::string> derivatives;

    bool hasTermsInCustomForce = false; // as accelerate found it; custom_terms.h says what follows
    bool refusesFactory = false;        // sigma and epsilon miss terms, and the System was not alchemical yet

    uint64_t revision = 0; // equal only where the contents are
};

// A stock force has the defaults.
const Additions &additionsOf(const OpenMM::NonbondedForce &force);
// Take it anew for each change.
Additions &editAdditions(FastNonbondedForce &force);
void eraseAdditions(const FastNonbondedForce &force);

// Each throws an error that names `what`.
void checkChoice(const char *what, int value, int last);
void checkIndex(const char *what, int index, int count);
// For a type or a coupling, which a script may expect accelerate to have made.
void checkAddedIndex(const char *what, int index, int count);

inline size_t triangleSize(size_t rows) {
    return rows * (rows + 1) / 2;
}

} // namespace fastnb
