// Forces with random expressions that use every operation and kind of table, the same for the same seed.
#pragma once

#include <openmm/CustomNonbondedForce.h>

#include <memory>

constexpr int RANDOM_FORCE_COUNT = 400;

// It has the parameters a and b, the globals g and h, and two particles. Some have a computed value c.
std::unique_ptr<OpenMM::CustomNonbondedForce> randomForce(int seed);

// Whether that seed's code keeps the order of its products.
inline bool isInWrittenOrder(int seed) {
    return seed % 7 < 2;
}
