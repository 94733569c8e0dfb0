#include "openmm/bridge/correction_update.h"

#include <openmm/internal/NonbondedForceImpl.h>

namespace fastnb {
namespace {

bool takesCorrection(Method method) {
    return method_is_periodic(method) && method != METHOD_LJPME;
}

bool wantsCorrection(const OpenMM::NonbondedForce &force) {
    return force.getUseDispersionCorrection() && takesCorrection(Method(force.getNonbondedMethod()));
}

bool hasStockLennardJones(const ModelSpec &spec) {
    return spec.additions.mixing == MIXING_LORENTZ_BERTHELOT && spec.additions.modifier == MODIFIER_NONE &&
           spec.additions.lj_cutoff == 0 && spec.alchemy.coupling_count == 0 &&
           spec.alchemy.derivative_count == 0;
}

bool hasSameTail(const OpenMM::NonbondedForce &force, const ModelSpec &spec) {
    return force.getCutoffDistance() == spec.cutoff && force.getUseSwitchingFunction() == spec.use_switch &&
           (!spec.use_switch || force.getSwitchingDistance() == spec.switch_distance);
}

} // namespace

void checkCorrectionUpdate(const OpenMM::NonbondedForce &force, const Model &model) {
    const ModelSpec &spec = model.spec;
    if (wantsCorrection(force) && takesCorrection(spec.method) && !spec.use_dispersion_correction &&
        !hasStockLennardJones(spec))
        throw Error(FASTNB_INVALID, "updateParametersInContext: the dispersion correction was off when "
                                    "this Context was made; reinitialize it");
}

void updateCorrection(const OpenMM::System &system, const OpenMM::NonbondedForce &force, double earlier,
                      Model &model) {
    const ModelSpec &spec = model.spec;
    if (!takesCorrection(spec.method) || !hasStockLennardJones(spec))
        return;
    if (!wantsCorrection(force))
        model_pin_correction(&model, earlier);
    else if (spec.use_dispersion_correction && hasSameTail(force, spec))
        model_unpin_correction(&model);
    else
        model_pin_correction(&model, OpenMM::NonbondedForceImpl::calcDispersionCorrection(system, force));
}

} // namespace fastnb
