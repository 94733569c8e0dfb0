// Copies of an integrator, each of which draws noise of its own.
#pragma once

#include <openmm/Integrator.h>
#include <openmm/System.h>
#include <openmm/serialization/SerializationNode.h>

#include <memory>

namespace fastnb {

class IntegratorCopies {
public:
    // Throws if the integrator can't be copied, or if the System would give all copies the same noise.
    IntegratorCopies(const OpenMM::System &system, const OpenMM::Integrator &original);

    // Whether a copy, like the original, is to get new noise in each Context.
    bool renewsSeeds() const { return isUnseeded; }

    // Its seed follows from the original's and the index. If the original has none, it differs from run to
    // run.
    std::unique_ptr<OpenMM::Integrator> make(int index) const;

private:
    const OpenMM::Integrator &original;
    OpenMM::SerializationNode node;
    int firstSeed = 0; // stays 0 where OpenMM has to choose the seeds
    bool isUnseeded = false;
};

// Zero for none, and where it is of no class of OpenMM's.
int seedOf(OpenMM::Integrator &copy);
// Gives a copy that has a seed another, which differs from run to run.
void renewSeed(OpenMM::Integrator &copy);

} // namespace fastnb
