// The restraints and biases of a Context: its CustomCVForces, CustomCentroidBondForces, RMSDForces and
// RGForces.
#pragma once

#include "openmm/bias/bias_model.h"
#include "openmm/step/shared_box.h"

extern "C" {
#include "bias/biases.h"
}

#include <list>

namespace fastnb {

class Restraints {
public:
    Restraints(StepDevice &device, SharedBox &box) : device(device), box(box), onDevice(device) {}

    // Gives null if the force stays with OpenMM. `read` makes the model, or throws the reason.
    BiasModel *add(const OpenMM::Force &force, const std::function<BiasModel()> &read);
    // The steps that are queued keep what was before.
    void update(BiasModel &model, const OpenMM::Force &force);

    // Those in this mask of force groups, for the open evaluation.
    void select(unsigned groups);
    // After an evaluation of those groups whose energy was NaN. Throws where stock's kernel does.
    void rejectNaN(unsigned groups) const;

    StepDevice &device;

private:
    void sendModels();
    void sendConstants();

    SharedBox &box;
    std::list<BiasModel> models;
    unsigned usedGroups = 0;
    double periodicCutoff = 0; // the longest
    OnDevice<Biases, biases_destroy> onDevice;
    std::vector<FormulaConstant> constants;
    // What the device has. Each is empty while that is to be sent.
    bool hasModels = false;
    std::optional<long long> sentOrder;
    std::optional<std::vector<double>> sentConstants;
};

} // namespace fastnb
