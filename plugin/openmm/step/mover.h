// What the integrators of a Context share to move its atoms: the bundles, the noise and the centre of mass.
#pragma once

#include "openmm/step/evaluator.h"

namespace fastnb {

class Mover {
public:
    Mover(StepDevice &device, Evaluator &evaluator, bool usesStockNoise);
    Mover(const Mover &) = delete;
    Mover &operator=(const Mover &) = delete;
    ~Mover() { bundles_release(&bundles); }

    // Why it can't move this Context's atoms; empty if it can. The first call reads the System.
    const std::string &refusal();
    // Whether OpenMM must place the virtual sites, and pass their forces on.
    bool leavesSites() const { return bundles.leaves_sites; }
    void placeLeftSites() const;

    // From an integrator's initialize. OpenMM's checkpoints have noise only for one that gives a seed.
    void initialize(std::optional<int> seed);

    // Whether the motion of the centre of mass can wait for the next move to remove it.
    bool canDeferDrift() const { return !othersChangeVelocities; }
    void deferDrift() { driftIsDue = true; }
    // For new velocities, since a step that fails leaves it due for the old ones.
    void cancelDrift() { driftIsDue = false; }
    bool isDriftDue() const { return driftIsDue; }

    // The next evaluation is for a move with Forces::Latest.
    void expectMove();
    // Advances the time and the step count, and lets OpenMM reorder the atoms.
    void endStep(double stepSize);
    long long steps() const { return stepCount; }

    class Program;

    StepDevice &device;
    Evaluator &evaluator;

private:
    Stepper *stepper();
    void prepareNoise(int draws, MoveRequest &request);

    std::optional<std::string> knownRefusal;
    Bundles bundles = {};
    OnDevice<Stepper, stepper_destroy> onDevice;
    bool usesStockNoise, othersChangeVelocities = false, driftIsDue = false;
    long long stepCount = 0;
    std::optional<long long> reordersAtNoise; // when the noise was last found or seeded
};

enum class Forces { None, Latest, InHostBuffer, Kept };

// A move, which is compiled when it first runs.
class Mover::Program {
public:
    // What `code` points to must outlive it.
    Program(Mover &mover, const MoveCode &code) : mover(mover), code(code), move(mover.device) {}

    Move *compiled();
    // With a `kept` buffer, forces from elsewhere are left there.
    void run(const double *values, Forces forces, const DeviceBuffer &kept = {},
             const DeviceBuffer &variables = {});
    // Of the latest run. Waits for the device.
    double sum();

private:
    Mover &mover;
    const MoveCode code;
    OnDevice<Move, move_destroy> move;
};

} // namespace fastnb
