// The double-precision sum as a kernel of OpenMM's Reference or CPU platform.
#pragma once

#include "openmm/bridge/model_kernel.h"

extern "C" {
#include "reference/reference.h"
}

namespace fastnb {

class ReferenceKernel : public ModelKernel {
public:
    explicit ReferenceKernel(const KernelRequest &request, StockHabits habits = {})
        : ModelKernel(request, habits) {}

    void initialize(const OpenMM::System & /*system*/, const OpenMM::NonbondedForce & /*force*/) override {}
    double evaluate(OpenMM::ContextImpl &context, bool forces, bool energy, TermSelection selection) override;
    std::vector<double> energyDifferences(OpenMM::ContextImpl &context, TermSelection selection,
                                          const StateTable &states) override;
    ForceAnalysis analyze(OpenMM::ContextImpl &context, TermSelection selection) override;
    void copyParametersToContext(OpenMM::ContextImpl &context, const OpenMM::NonbondedForce &force,
                                 int firstParticle, int lastParticle, int firstException,
                                 int lastException) override;
    void describe(Record &record) override;

protected:
    using SumFunction = decltype(reference_evaluate);
    double evaluateWith(SumFunction sum, OpenMM::ContextImpl &context, bool forces, bool energy,
                        TermSelection selection);

private:
    Request prepareRequest(OpenMM::ContextImpl &context, bool forces, bool energy, TermSelection selection);

    Owned<Reference, reference_destroy> reference; // from the first request on
    long long evaluations = 0;
};

std::unique_ptr<FastKernel> createReferenceKernel(const KernelRequest &request);

} // namespace fastnb
