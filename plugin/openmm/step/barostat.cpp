#include "openmm/step/barostat.h"

#include "openmm/compat/barostat_kernel.h"

#include <openmm/MonteCarloAnisotropicBarostat.h>
#include <openmm/MonteCarloBarostat.h>
#include <openmm/MonteCarloFlexibleBarostat.h>
#include <openmm/MonteCarloMembraneBarostat.h>

#include <numeric>
#include <utility>

using OpenMM::ContextImpl;
using OpenMM::Vec3;

namespace fastnb {
namespace {

bool isKnown(const OpenMM::Force &force) {
    const std::type_info &type = typeid(force);
    return type == typeid(OpenMM::MonteCarloBarostat) ||
           type == typeid(OpenMM::MonteCarloAnisotropicBarostat) ||
           type == typeid(OpenMM::MonteCarloMembraneBarostat) ||
           type == typeid(OpenMM::MonteCarloFlexibleBarostat);
}

class BarostatKernel : public ShearingBarostatKernel {
public:
    explicit BarostatKernel(std::shared_ptr<Trials> given)
        : ShearingBarostatKernel(given->device.context.getPlatform()), trials(std::move(given)),
          device(trials->device), scaling(device) {}

    void initialize(const OpenMM::System &system, const OpenMM::Force &force, int count,
                    bool rigid) override {
        components = count;
        isRigid = rigid;
        isOwn = isKnown(force);
        if (isOwn) {
            device.assignments[&force] = {Route::Own, "fastnb scales the molecules of each trial", ""};
            return;
        }
        stock = device.createStock<ApplyMonteCarloBarostatKernel>();
        stock->initialize(system, force, components, isRigid);
    }

    void saveCoordinates(ContextImpl &context) override {
        device.launchQueuedSteps();
        if (!isOwn)
            return stock->saveCoordinates(context);
        const long long reorders = device.reorders();
        trials->unwrap();
        forcesAreInOldOrder = device.reorders() != reorders;
        if (scaling.get() == nullptr)
            createScaling(context);
        launch(scaling_save);
    }

    void restoreCoordinates(ContextImpl &context) override {
        if (!isOwn)
            return stock->restoreCoordinates(context);
        if (!trials->isUnwrapped())
            throw Error(FASTNB_UNSUPPORTED, "a force reordered the atoms during a barostat's trial; run with "
                                            "FASTNB_WHOLE_STEP=0");
        launch(scaling_restore);
        // OpenMM's kernel would go back to that order, so that an integrator could go on with those forces.
        if (forcesAreInOldOrder)
            context.systemChanged();
    }

    // Only for the pressure. OpenMM's kernel learns the molecules when it first saves them.
    void computeKineticEnergy(ContextImpl &context, std::vector<double> &energies) override {
        device.launchQueuedSteps();
        if (!stock) {
            auto made = device.createStock<ApplyMonteCarloBarostatKernel>();
            made->initialize(context.getSystem(), OpenMM::MonteCarloBarostat(1, 1), components, isRigid);
            made->saveCoordinates(context);
            stock = std::move(made);
        }
        stock->computeKineticEnergy(context, energies);
    }

private:
    template <class Function, class... Arguments> void launch(Function function, Arguments... arguments) {
        device.holdGenerator(false);
        device.call(function, scaling.get(), arguments...);
        device.holdGenerator(true);
    }

    void scale(ContextImpl &context, const Scales &scales) override {
        if (!isOwn)
            return passOn(*stock, context, scales);
        const double strain[] = {scales[0] - 1, scales[1] - 1, scales[2] - 1,
                                 scales[3],     scales[4],     scales[5]};
        launch(scaling_apply, strain);
    }

    void createScaling(const ContextImpl &context) {
        std::vector<int> starts = {0}, atoms;
        if (isRigid)
            for (const std::vector<int> &molecule : context.getMolecules()) {
                atoms.insert(atoms.end(), molecule.begin(), molecule.end());
                starts.push_back(int(atoms.size()));
            }
        else {
            starts.resize(device.compute().getNumAtoms() + 1);
            std::iota(starts.begin(), starts.end(), 0);
            atoms = starts;
        }
        const Molecules molecules = {int(starts.size()) - 1, starts.data(), atoms.data()};
        scaling.create(scaling_create, &device.stepper()->config, &device.stepper()->openmm, &molecules);
    }

    const std::shared_ptr<Trials> trials;
    StepDevice &device;
    OnDevice<Scaling, scaling_destroy> scaling;
    std::unique_ptr<ApplyMonteCarloBarostatKernel> stock;
    int components = 1;
    bool isRigid = true, isOwn = false, forcesAreInOldOrder = false;
};

} // namespace

// It may bring on a reorder, which wraps again; but not twice running.
void Trials::unwrap() {
    while (!isUnwrapped()) {
        const long long reorders = device.reorders();
        Vec3 a, b, c;
        device.context.getPeriodicBoxVectors(a, b, c);
        device.context.setPeriodicBoxVectors(a, b, c);
        reordersWhenUnwrapped = reorders;
    }
}

OpenMM::KernelImpl *createBarostatKernel(std::shared_ptr<Trials> trials) {
    return new BarostatKernel(std::move(trials));
}

} // namespace fastnb
