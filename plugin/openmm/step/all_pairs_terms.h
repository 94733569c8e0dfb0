// A Context's NonbondedForce and its implicit solvent, where they are computed over all pairs.
#pragma once

#include "openmm/bridge/core.h"
#include "openmm/step/all_pairs_choice.h"
#include "openmm/step/step_device.h"

extern "C" {
#include "all_pairs/all_pairs.h"
}

namespace fastnb {

class AllPairsTerms {
public:
    // Makes the choice, and tells the device.
    explicit AllPairsTerms(StepDevice &device);

    // For a force that is taken, and otherwise null. The kernel keeps `terms` alive. A NonbondedForce's is a
    // FastKernel.
    static OpenMM::KernelImpl *createKernel(const std::string &name, std::shared_ptr<AllPairsTerms> terms);

    // Adds these force groups' terms to the open evaluation. A force on a pair list may launch that before
    // OpenMM has come to their kernels.
    void select(unsigned groups);

private:
    class DirectKernel;
    template <class Base, class Force> class SolventKernel;

    template <class Force> void joinOpenMM(const Force &force) const;

    StepDevice &device;
    const AllPairsChoice choice;
    std::shared_ptr<const Model> model;           // once the NonbondedForce has its kernel
    unsigned directGroups = 0, solventGroups = 0; // each has a bit, once its force has its kernel
    OnDevice<AllPairs, all_pairs_destroy> onDevice;
};

} // namespace fastnb
