#include "reference/reference_kernel.h"

#include <ReferencePlatform.h>

using OpenMM::ContextImpl;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

auto &platformData(ContextImpl &context) {
    return *static_cast<OpenMM::ReferencePlatform::PlatformData *>(context.getPlatformData());
}

} // namespace

Request ReferenceKernel::prepareRequest(ContextImpl &context, bool forces, bool energy,
                                        TermSelection selection) {
    if (!reference)
        create(reference, reference_create, model.get());
    model.readGlobals(context);
    return toRequest(platformData(context).periodicBoxVectors, forces, energy, selection);
}

double ReferenceKernel::evaluateWith(SumFunction sum, ContextImpl &context, bool forces, bool energy,
                                     TermSelection selection) {
    if (!selection.direct && !selection.reciprocal && selection.couplingGroups == 0)
        return 0;
    auto &data = platformData(context);
    const Request request = prepareRequest(context, forces, energy, selection);
    double result = 0;
    check(sum(reference.get(), &request, coordinates(*data.positions), coordinates(*data.forces), &result));
    model.addDerivatives(reference_derivatives(reference.get()), *data.energyParameterDerivatives);
    evaluations++;
    return result;
}

double ReferenceKernel::evaluate(ContextImpl &context, bool forces, bool energy, TermSelection selection) {
    return evaluateWith(reference_evaluate, context, forces, energy, selection);
}

std::vector<double> ReferenceKernel::energyDifferences(ContextImpl &context, TermSelection selection,
                                                       const StateTable &states) {
    const Request request = prepareRequest(context, false, true, selection);
    const std::vector<double> values = model.expandStates(states);
    std::vector<double> differences(states.count);
    if (!values.empty() && model_has_terms(model.get(), &request))
        check(reference_state_energies(reference.get(), &request,
                                       coordinates(*platformData(context).positions), values.data(),
                                       int(states.count), differences.data()));
    return differences;
}

ForceAnalysis ReferenceKernel::analyze(ContextImpl &context, TermSelection selection) {
    const Request request = prepareRequest(context, true, true, selection);
    std::vector<OpenMM::Vec3> &positions = *platformData(context).positions, forces(positions.size());
    Analysis analysis = {};
    check(
        reference_analyze(reference.get(), &request, coordinates(positions), coordinates(forces), &analysis));
    return toForceAnalysis(analysis, std::move(forces));
}

void ReferenceKernel::copyParametersToContext(ContextImpl & /*context*/, const NonbondedForce &force,
                                              int firstParticle, int lastParticle, int /*firstException*/,
                                              int /*lastException*/) {
    model.update(force, firstParticle, lastParticle);
}

void ReferenceKernel::describe(Record &record) {
    ModelKernel::describe(record);
    record.numbers["evaluations"] = double(evaluations);
}

std::unique_ptr<FastKernel> createReferenceKernel(const KernelRequest &request) {
    return std::make_unique<ReferenceKernel>(request);
}

} // namespace fastnb
