// A FastNonbondedForce's settings and methods reach only its own terms. Where accelerate has found the
// particles' Lennard-Jones terms in a Custom force, a script may expect them to reach those too, as they did
// in version 0.1. Such a call is refused.
#pragma once

#include <openmm/NonbondedForce.h>
#include <openmm/System.h>

#include <string>

namespace fastnb {

// What to tell such a script.
constexpr const char *CUSTOM_TERMS_STAY =
    "since version 0.2.0, accelerate leaves the terms of Custom forces in those forces";

// `what` is the subject of the message, and `remedy` the sentence that says what to do.
[[noreturn]] void refuseForCustomTerms(const std::string &what, const std::string &remedy);

// The name of a setting in use that acts on the Lennard-Jones terms alone, or null.
const char *findLennardJonesSetting(const OpenMM::NonbondedForce &force);

// Whether an alchemical factory has added its soft cores.
bool hasFactoryForce(const OpenMM::System &system);

// When a Context is made.
void checkCustomTerms(const OpenMM::NonbondedForce &force, const OpenMM::System &system);

} // namespace fastnb
