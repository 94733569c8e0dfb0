#include "openmm/step/restraints.h"

#include <lepton/Exception.h>

#include <cmath>

namespace fastnb {

BiasModel *Restraints::add(const OpenMM::Force &force, const std::function<BiasModel()> &read) {
    const OpenMM::ComputeContext &compute = device.compute();
    Assignment &assignment = device.assignments[&force];
    try {
        // Each has a place of its own in OpenMM's sums of the energy.
        if (int(models.size()) == compute.getNumThreadBlocks() * OpenMM::ComputeContext::ThreadBlockSize)
            throw Error(FASTNB_LIMIT, "the System has too many such forces");
        models.push_back(read());
    } catch (const Error &error) {
        assignment = {Route::Stock, error.cause(), ""};
        return nullptr;
    } catch (const Lepton::Exception &error) { // stock parses none for a force without terms
        assignment = {Route::Stock, error.what(), ""};
        return nullptr;
    }
    assignment = {Route::Own, "it is part of fastnb's kernels for restraints and biases", ""};
    usedGroups |= 1U << force.getForceGroup();
    for (const Variable &variable : models.back().variables())
        if (variable.isPeriodic) {
            box.array();
            periodicCutoff = std::max(periodicCutoff, variable.cutoff.value_or(0));
        }
    return &models.back();
}

void Restraints::update(BiasModel &model, const OpenMM::Force &force) {
    hasModels = false;
    model.update(force);
}

void Restraints::sendModels() {
    if (onDevice.get() == nullptr) {
        const DeviceBuffer rows = box.buffer();
        onDevice.create(biases_create, device.coreRuntime(), &rows);
    }
    BiasTable table;
    for (const BiasModel &model : models)
        model.addTo(table);
    sentOrder.reset();
    device.call(biases_set, onDevice.get(), table.biases.data(), table.biases.size());
    constants = std::move(table.constants);
    hasModels = true;
}

void Restraints::sendConstants() {
    std::vector<double> values;
    values.reserve(constants.size());
    for (const FormulaConstant &constant : constants)
        values.push_back(constant.name.empty() ? constant.value : device.context.getParameter(constant.name));
    if (values != sentConstants)
        device.call(biases_set_constants, onDevice.get(), values.data(), values.size());
    sentConstants = std::move(values);
}

void Restraints::select(unsigned groups) {
    if ((groups & usedGroups) == 0)
        return;
    if (periodicCutoff > 0) {
        const Box present = device.runtime().box();
        check(box_check(&present, periodicCutoff));
    }
    if (!hasModels)
        sendModels();
    if (sentOrder != device.reorders())
        device.call(biases_place, onDevice.get(), device.compute().getAtomIndex().data());
    sentOrder = device.reorders();
    sendConstants();
    biases_select(onDevice.get(), groups & usedGroups);
}

void Restraints::rejectNaN(unsigned groups) const {
    size_t index = 0;
    for (const BiasModel &model : models)
        for (const Variable &variable : model.variables()) {
            double value = 0;
            if (variable.rejectsNaN && (groups >> model.forceGroup & 1) != 0)
                device.call(biases_read_variable, onDevice.get(), index, &value);
            if (std::isnan(value))
                throw OpenMM::OpenMMException("NaN encountered during RMSD force calculation");
            index++;
        }
}

} // namespace fastnb
