#include "openmm/step/integration.h"

#include "openmm/step/topology.h"

#include <openmm/common/IntegrationUtilities.h>

#include <array>
#include <random>
#include <utility>

namespace fastnb {
namespace {

// From the seed itself, since OpenMM's numbers round differently in a linked Context.
std::array<uint32_t, 4> firstNoiseState(int seed) {
    if (seed != 0)
        return {NOISE_TAG, uint32_t(seed), 0, 0};
    std::random_device entropy;
    return {NOISE_TAG, entropy(), entropy(), entropy()};
}

} // namespace

Integration::Integration(StepDevice &device, Evaluations &evaluations)
    : device(device), evaluations(evaluations), onDevice(device) {}

const std::string &Integration::refusal() {
    if (!knownRefusal) {
        const Status status = findConstraintGroups(device.context.getSystem(), device.context.getIntegrator(),
                                                   device.largestCoupledBlock(), groups);
        if (status != STATUS_UNSUPPORTED)
            check(status);
        looseSites = groups.loose_sites.count > 0;
        sitesNeedBox = groups.loose_sites.needs_box;
        knownRefusal = status == STATUS_OK ? "" : status_message();
    }
    return *knownRefusal;
}

void Integration::initialize(std::optional<int> seed) {
    OpenMM::ComputeContext &compute = device.compute();
    compute.initializeContexts();
    if (!seed)
        return;
    const DeviceSelector selector(compute);
    compute.getIntegrationUtilities().initRandomNumberGenerator(unsigned(*seed));
    if (device.fusion().draws_own_noise)
        compute.getIntegrationUtilities().getRandom().uploadSubArray(firstNoiseState(*seed).data(), 0, 1);
}

Updater *Integration::updater() {
    if (onDevice.get() == nullptr) {
        onDevice.create(updater_create, device.stepper(), &groups);
        constraint_groups_release(&groups);
    }
    return onDevice.get();
}

void Integration::sendBox() {
    if (!sitesNeedBox)
        return;
    std::array<OpenMM::Vec3, 3> vectors;
    device.compute().getPeriodicBoxVectors(vectors[0], vectors[1], vectors[2]);
    const Box box = toBox(vectors.data());
    device.call(updater_set_box, updater(), &box);
}

void Integration::endStep(double stepSize) {
    OpenMM::ComputeContext &compute = device.compute();
    const DeviceSelector selector(compute);
    compute.setTime(compute.getTime() + stepSize);
    compute.setStepCount(compute.getStepCount() + 1);
    stepCount++;
    if (ReorderClock::isDue(compute))
        device.launchQueuedSteps();
    compute.reorderAtoms();
}

void Integration::prepareNoise(int draws, UpdateRequest &request) {
    if (reordersAtNoise == device.reorders())
        return;
    OpenMM::ComputeContext &compute = device.compute();
    OpenMM::IntegrationUtilities &utilities = compute.getIntegrationUtilities();
    const DeviceSelector selector(compute);
    const bool drawsOwn = device.fusion().draws_own_noise;
    if (!drawsOwn) {
        request.flags |= STOCK_NOISE;
        request.noise_offset = utilities.prepareRandomNumbers(draws);
    }
    updater_set_stock_noise(updater(), device.stockNoise());
    if (!drawsOwn)
        return;
    bool isFound = false;
    check(updater_resume_noise(updater(), &isFound));
    if (!isFound) // as after a checkpoint from stock
        check(updater_seed_noise(updater(), utilities.prepareRandomNumbers(1)));
    reordersAtNoise = device.reorders();
}

Update *Integration::Program::compiled() {
    if (update.get() == nullptr)
        update.create(update_create, integration.updater(), &code);
    return update.get();
}

void Integration::Program::setExtras(const UpdateExtras &extras) {
    integration.device.call(update_set_extras, compiled(), &extras);
}

const Update *Integration::Program::prepare(const double *values) {
    integration.device.call(update_set_values, compiled(), values);
    return update.get();
}

UpdateRequest Integration::Program::request(const double *values, Forces forces,
                                            const UpdateBuffers &buffers) {
    UpdateRequest made = {prepare(values),   buffers.kept,  buffers.variables, 0, 0,
                          buffers.otherKept, buffers.tables};
    integration.sendBox();
    made.flags |= followsOrders ? FOLLOWS_ORDERS : 0;
    made.flags |= placesSites ? PLACES_SITES : 0;
    if (forces == Forces::Kept)
        made.flags |= FROM_KEPT;
    else if (forces != Forces::None && buffers.kept != nullptr)
        made.flags |= KEEPS_FORCES;
    made.flags |= forces == Forces::InOpenMMBuffer ? FROM_OPENMM : 0;
    return made;
}

void Integration::Program::run(const double *values, Forces forces, const UpdateBuffers &buffers) {
    StepDevice &device = integration.device;
    UpdateRequest request = this->request(values, forces, buffers);
    // As many numbers as stock takes, so that the same ones come.
    const OpenMM::ComputeContext &compute = device.compute();
    if (code.draws > 0)
        integration.prepareNoise(stockDraws.value_or(code.text == nullptr
                                                         ? compute.getPaddedNumAtoms()
                                                         : code.draws * compute.getNumAtoms()),
                                 request);
    // An energy query between the request and the step leaves the velocities alone.
    if ((code.changes_velocities || code.text != nullptr) && std::exchange(integration.cmMotionIsDue, false))
        request.flags |= REMOVES_CM_MOTION;
    if (forces == Forces::Latest)
        integration.evaluations.runOnLatest(request);
    else
        device.run({}, request);
}

double Integration::Program::sum() {
    double total = 0;
    integration.device.call(stepper_receive, integration.device.stepper(), int(SCALAR_OF_UPDATE), &total);
    return total;
}

} // namespace fastnb
