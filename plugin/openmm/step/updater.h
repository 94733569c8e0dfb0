// What the integrators of a Context share to move its atoms: the constraint groups, the noise and the centre
// of mass.
#pragma once

#include "openmm/step/evaluator.h"

namespace fastnb {

class Updater {
public:
    Updater(StepDevice &device, Evaluator &evaluator, bool usesStockNoise);
    Updater(const Updater &) = delete;
    Updater &operator=(const Updater &) = delete;
    ~Updater() { constraint_groups_release(&groups); }

    // Why it can't move this Context's atoms; empty if it can. The first call reads the System.
    const std::string &refusal();
    // Whether OpenMM must place the virtual sites, and pass their forces on.
    bool leavesSites() const { return groups.leaves_sites; }
    void placeLeftSites() const;

    // From an integrator's initialize. OpenMM's checkpoints have noise only for one that gives a seed.
    void initialize(std::optional<int> seed);

    // Whether the motion of the centre of mass can wait for the next update to remove it.
    bool canDeferCMMotion() const { return !othersChangeVelocities; }
    void deferCMMotion() { cmMotionIsDue = true; }
    // For new velocities, since a step that fails leaves it due for the old ones.
    void cancelCMMotion() { cmMotionIsDue = false; }
    bool isCMMotionDue() const { return cmMotionIsDue; }

    // The next evaluation is for an update with Forces::Latest.
    void expectUpdate();
    // Advances the time and the step count, and lets OpenMM reorder the atoms.
    void endStep(double stepSize);
    long long steps() const { return stepCount; }

    class Program;

    StepDevice &device;
    Evaluator &evaluator;

private:
    Stepper *stepper();
    void prepareNoise(int draws, UpdateRequest &request);

    std::optional<std::string> knownRefusal;
    ConstraintGroups groups = {};
    OnDevice<Stepper, stepper_destroy> onDevice;
    bool usesStockNoise, othersChangeVelocities = false, cmMotionIsDue = false;
    long long stepCount = 0;
    std::optional<long long> reordersAtNoise; // when the noise was last found or seeded
};

enum class Forces { None, Latest, InOpenMMBuffer, Kept };

// An update, which is compiled when it first runs.
class Updater::Program {
public:
    // What `code` points to must outlive it.
    Program(Updater &updater, const UpdateCode &code)
        : updater(updater), code(code), update(updater.device) {}

    Update *compiled();
    // With a `kept` buffer, forces from elsewhere are left there.
    void run(const double *values, Forces forces, const DeviceBuffer &kept = {},
             const DeviceBuffer &variables = {});
    // Of the latest run. Waits for the device.
    double sum();

private:
    Updater &updater;
    const UpdateCode code;
    OnDevice<Update, update_destroy> update;
};

} // namespace fastnb
