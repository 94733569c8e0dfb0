// What the integrators of a Context share to move its atoms: the constraint groups, the noise and the centre
// of mass.
#pragma once

#include "openmm/step/evaluations.h"

namespace fastnb {

class Integration {
public:
    Integration(StepDevice &device, Evaluations &evaluations);
    Integration(const Integration &) = delete;
    Integration &operator=(const Integration &) = delete;
    ~Integration() { constraint_groups_release(&groups); }

    // Why it can't move this Context's atoms; empty if it can. The first call reads the System.
    const std::string &refusal();
    // Whether some virtual sites have no constraint group, so that they can only be placed after an update.
    bool hasLooseSites() const { return looseSites; }

    // From an integrator's initialize. OpenMM's checkpoints have noise only for one that gives a seed.
    void initialize(std::optional<int> seed);

    // Leaves the motion of the centre of mass for the next update to remove.
    void deferCMMotion() { cmMotionIsDue = true; }
    // For new velocities, since a step that fails leaves it due for the old ones.
    void cancelCMMotion() { cmMotionIsDue = false; }
    bool isCMMotionDue() const { return cmMotionIsDue; }

    // Advances the time and the step count, and lets OpenMM reorder the atoms.
    void endStep(double stepSize);
    long long steps() const { return stepCount; }

    Updater *updater();

    class Program;

    StepDevice &device;
    Evaluations &evaluations;

private:
    void sendBox();
    void prepareNoise(int draws, UpdateRequest &request);

    std::optional<std::string> knownRefusal;
    ConstraintGroups groups = {};
    OnDevice<Updater, updater_destroy> onDevice;
    bool looseSites = false, sitesNeedBox = false, cmMotionIsDue = false;
    long long stepCount = 0;
    std::optional<long long> reordersAtNoise; // when the noise was last found or seeded
};

enum class Forces { None, Latest, InOpenMMBuffer, Kept };

// As in UpdateRequest.
struct UpdateBuffers {
    const DeviceBuffer *kept = nullptr, *otherKept = nullptr, *variables = nullptr, *tables = nullptr;
};

// An update, which is compiled when it first runs.
class Integration::Program {
public:
    // What `code` points to must outlive it.
    Program(Integration &integration, const UpdateCode &code, bool placesSites = false)
        : integration(integration), code(code), placesSites(placesSites), update(integration.device) {}

    // Before its first run.
    void setExtras(const UpdateExtras &extras);
    // Compiled, and with these values.
    const Update *prepare(const double *values);
    // With a `kept` buffer, forces from elsewhere are left there.
    void run(const double *values, Forces forces, const UpdateBuffers &buffers = {});
    // For a caller that puts it in a step of its own. It draws no noise, and leaves the centre of mass alone.
    UpdateRequest request(const double *values, Forces forces, const UpdateBuffers &buffers);
    // Of the latest run. Waits for the device.
    double sum();

    bool followsOrders = false;    // as FOLLOWS_ORDERS
    std::optional<int> stockDraws; // of OpenMM's random vectors in a run, where that is not the usual number

private:
    Update *compiled();

    Integration &integration;
    const UpdateCode code;
    const bool placesSites; // the loose ones
    OnDevice<Update, update_destroy> update;
};

} // namespace fastnb
