// Checkpoints of replicas on the Reference and CPU platforms, from which no two of them draw the same noise.
#pragma once

#include "openmm/compat/forwarding_state_kernel.h"
#include "openmm/compat/host_generator.h"
#include "openmm/dispatch/branch_seed.h"

namespace fastnb {

// A checkpoint notes which replica wrote it.
template <class StockFactory> class ReplicaCheckpoints : public ForwardingStateKernel<> {
public:
    ReplicaCheckpoints(OpenMM::ContextImpl &context, ReplicaIdentity replica)
        : ForwardingStateKernel(context, createStockKernel<StockFactory, UpdateStateDataKernel>(context)),
          replica(replica) {}

    void createCheckpoint(OpenMM::ContextImpl &context, std::ostream &stream) override {
        const std::uint32_t earlier = exchangeHostGeneratorNote(signature());
        stock->createCheckpoint(context, stream);
        exchangeHostGeneratorNote(earlier);
    }

    void loadCheckpoint(OpenMM::ContextImpl &context, std::istream &stream) override {
        stock->loadCheckpoint(context, stream);
        if (exchangeHostGeneratorNote(0) == signature())
            return;
        std::ostringstream state;
        stock->createCheckpoint(context, state);
        branchOff(context, branchSeed(state.str(), replica));
    }

protected:
    virtual void branchOff(OpenMM::ContextImpl & /*context*/, std::uint32_t seed) {
        OpenMM::SimTKOpenMMUtilities::setRandomNumberSeed(seed);
    }

private:
    std::uint32_t signature() const {
        constexpr std::uint32_t UNLIKELY_SEED = 0xb7e15100;
        return UNLIKELY_SEED + std::uint32_t(replica.index);
    }

    const ReplicaIdentity replica;
};

template <class Kernel>
constexpr StepHooks CHECKPOINT_HOOKS = {
    [] { return std::vector{Kernel::Name()}; }, nullptr,
    [](OpenMM::ContextImpl &context, ReplicaIdentity replica) -> OpenMM::KernelImpl * {
        return new Kernel(context, replica);
    }};

} // namespace fastnb
