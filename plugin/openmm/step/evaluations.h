// Takes over the beginning and the end of each of a Context's evaluations. It selects our unsorted terms.
// Where an update is about to take the forces, it holds the evaluation back, so that both run as one step. An
// evaluation with the energy is one step with its sum.
#pragma once

#include "openmm/step/all_pairs_terms.h"
#include "openmm/step/bonded_terms.h"
#include "openmm/step/restraints.h"

extern "C" {
#include "minimizer/minimizer.h"
}

namespace fastnb {

class Evaluations {
public:
    Evaluations(StepDevice &device, SharedBox &box, BondedTerms &bonded, Restraints &restraints,
                AllPairsTerms &allPairs)
        : device(device), box(box), bonded(bonded), restraints(restraints), allPairs(allPairs) {}

    // The kernel keeps `evaluations` alive.
    static OpenMM::KernelImpl *createKernel(std::shared_ptr<Evaluations> evaluations);

    // Says whether nothing but `runOnLatest` will read the next evaluation's forces.
    void expectUpdate(bool isNext) { updateIsNext = isNext; }
    // Runs the update on the forces of the latest evaluation.
    void runOnLatest(UpdateRequest request);

    // The forces and the energy for a minimizer or an ATMForce. Where it can, this does not wait for the
    // device. Where it is one step too, that ends with the sequel if there is one, and is repeated.
    TrialEnergy evaluateTrial(int groups, const Sequel *sequel, int repeats = 1);

    long long count() const { return evaluations; }

    // While it lives, only the differences between potential energies count. So the host need not wait for
    // the first of them, nor for any kinetic energy.
    class Comparison {
    public:
        explicit Comparison(Evaluations &evaluations) : self(evaluations) { self.origin = Origin::Wanted; }
        Comparison(const Comparison &) = delete;
        Comparison &operator=(const Comparison &) = delete;
        ~Comparison() { self.origin = std::nullopt; }

    private:
        Evaluations &self;
    };
    bool isComparing() const { return origin.has_value(); }

    // While it lives, an evaluation gives only the host's part of its energy, and leaves the device's in this
    // scalar without waiting for it. It needs Fusion::knows_all_work.
    class Postponement {
    public:
        Postponement(Evaluations &evaluations, int scalar) : scalar(scalar), self(evaluations) {
            self.postponement = this;
        }
        Postponement(const Postponement &) = delete;
        Postponement &operator=(const Postponement &) = delete;
        ~Postponement() { self.postponement = nullptr; }

        const int scalar;
        // An evaluation that is one step also takes one of these, and resets it. The sequel has the place of
        // the sum, and is repeated with the evaluation. The update takes the forces.
        std::optional<Sequel> sequel;
        int repeats = 1;
        std::optional<UpdateRequest> update;
        // As for BondedTerms::selectApart.
        unsigned groupsApart = 0;
        const DeviceBuffer *forcesApart = nullptr;

    private:
        Evaluations &self;
    };
    // While it lives, such an evaluation may run beside that of another Context on the same stream.
    class Aside {
    public:
        explicit Aside(Evaluations &evaluations) : device(evaluations.device) {
            runtime_go_aside(device.coreRuntime());
        }
        Aside(const Aside &) = delete;
        Aside &operator=(const Aside &) = delete;
        ~Aside() {
            const DeviceSelector selector(device.compute());
            (void)runtime_come_back(device.coreRuntime()); // a failure shows at the next call
        }

    private:
        StepDevice &device;
    };
    bool mayKeepApart(unsigned groups) const { return bonded.mayKeepApart(groups); }
    void sendScalars();
    // As it was last sent. Waits for the device.
    double receiveEnergy(int scalar);

    // If set, some evaluations of the energy run the update that it gives, which must read no forces. A query
    // goes on with the kinetic energy.
    std::function<const Update *()> besideEnergy;

private:
    class Kernel;
    // What the device's part of an energy is measured from.
    enum class Origin { Wanted, Zero, OnDevice };

    bool mayHold(const Fusion &fusion, bool forces, bool energy);
    Step startOfHeldStep();
    void addSum(Step &step, bool isHeld, bool isOrigin);
    double sumEnergy(bool forces, int groups, bool &valid);
    double receiveOrigin(bool isSent);

    StepDevice &device;
    SharedBox &box;
    BondedTerms &bonded;
    Restraints &restraints;
    AllPairsTerms &allPairs;
    bool updateIsNext = false;
    long long evaluations = 0;
    std::optional<unsigned> heldGroups; // of the latest evaluation, while that is held
    std::optional<Origin> origin;       // during a Comparison
    Postponement *postponement = nullptr;
};

} // namespace fastnb
