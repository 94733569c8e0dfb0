// OpenMM's kernel for a Context's state, with checkpoints from which no noise is drawn twice.
#pragma once

#include "openmm/dispatch/step_path.h"

#include <openmm/common/CommonKernels.h>

namespace fastnb {

// The state of our generator lies in the first element of OpenMM's buffer of random numbers, behind a tag. A
// checkpoint also notes which replica wrote it, in a word that OpenMM does not use.
class CheckpointKernel : public OpenMM::CommonUpdateStateDataKernel {
public:
    CheckpointKernel(OpenMM::ContextImpl &context, ReplicaIdentity replica);

    void createCheckpoint(OpenMM::ContextImpl &context, std::ostream &stream) override;
    void loadCheckpoint(OpenMM::ContextImpl &context, std::istream &stream) override;

private:
    using Words = std::vector<uint32_t>;

    Words startOf(OpenMM::ArrayInterface &array) const;
    Words firstElement() const; // empty if the Context has no generator
    void seedStockGenerator(const Words &source);
    void branchOff(Words source);

    OpenMM::ContextImpl &owner;
    OpenMM::ComputeContext &compute;
    const ReplicaIdentity replica;
    std::vector<uint64_t> newStates; // kept, since fresh pages take longer than the numbers
};

} // namespace fastnb
