#include "openmm/step/integration.h"

#include <openmm/VirtualSite.h>
#include <openmm/common/IntegrationUtilities.h>

#include <array>
#include <random>
#include <utility>

using OpenMM::ContextSelector;

namespace fastnb {
namespace {

template <class Site, int count> bool readSite(const OpenMM::VirtualSite &any, AverageSite &average) {
    const auto *const site = dynamic_cast<const Site *>(&any);
    for (int i = 0; site != nullptr && i < count; i++) {
        average.parent_count = count;
        average.parents[i] = site->getParticle(i);
        average.weights[i] = site->getWeight(i);
    }
    return site != nullptr;
}

Status findConstraintGroups(const OpenMM::System &system, ConstraintGroups &groups) {
    std::vector<double> masses;
    std::vector<AverageSite> sites;
    bool hasOtherSites = false;
    for (int atom = 0; atom < system.getNumParticles(); atom++) {
        masses.push_back(system.getParticleMass(atom));
        if (!system.isVirtualSite(atom))
            continue;
        AverageSite site = {atom, 0, {}, {}};
        if (readSite<OpenMM::TwoParticleAverageSite, 2>(system.getVirtualSite(atom), site) ||
            readSite<OpenMM::ThreeParticleAverageSite, 3>(system.getVirtualSite(atom), site))
            sites.push_back(site);
        else
            hasOtherSites = true;
    }
    std::vector<Constraint> constraints(system.getNumConstraints());
    for (size_t i = 0; i < constraints.size(); i++)
        system.getConstraintParameters(int(i), constraints[i].atoms[0], constraints[i].atoms[1],
                                       constraints[i].length);
    const Topology topology = {int(masses.size()), int(constraints.size()), int(sites.size()),
                               masses.data(),      constraints.data(),      sites.data(),
                               hasOtherSites};
    return constraint_groups_find(&topology, &groups);
}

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
        const Status status = findConstraintGroups(device.context.getSystem(), groups);
        if (status != STATUS_UNSUPPORTED)
            check(status);
        device.hasStockSites = groups.leaves_sites;
        knownRefusal = status == STATUS_OK ? "" : status_message();
    }
    return *knownRefusal;
}

void Integration::initialize(std::optional<int> seed) {
    OpenMM::ComputeContext &compute = device.compute();
    compute.initializeContexts();
    if (!seed)
        return;
    const ContextSelector selector(compute);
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

void Integration::placeLeftSites() const {
    if (!leavesSites())
        return;
    const ContextSelector selector(device.compute());
    device.compute().getIntegrationUtilities().computeVirtualSites();
}

void Integration::endStep(double stepSize) {
    OpenMM::ComputeContext &compute = device.compute();
    const ContextSelector selector(compute);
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
    const ContextSelector selector(compute);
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

const Update *Integration::Program::prepare(const double *values) {
    if (update.get() == nullptr)
        update.create(update_create, integration.updater(), &code);
    integration.device.call(update_set_values, update.get(), values);
    return update.get();
}

void Integration::Program::run(const double *values, Forces forces, const DeviceBuffer *kept,
                               const DeviceBuffer *variables) {
    StepDevice &device = integration.device;
    UpdateRequest request = {prepare(values), kept, variables, 0, 0};
    // As many numbers as stock takes, so that the same ones come.
    const OpenMM::ComputeContext &compute = device.compute();
    if (code.draws > 0)
        integration.prepareNoise(
            code.text == nullptr ? compute.getPaddedNumAtoms() : code.draws * compute.getNumAtoms(), request);
    // An energy query between the request and the step leaves the velocities alone.
    if ((code.changes_velocities || code.text != nullptr) && std::exchange(integration.cmMotionIsDue, false))
        request.flags |= REMOVES_CM_MOTION;
    if (forces == Forces::Kept)
        request.flags |= FROM_KEPT;
    else if (forces != Forces::None && kept != nullptr)
        request.flags |= KEEPS_FORCES;
    request.flags |= forces == Forces::InOpenMMBuffer ? FROM_OPENMM : 0;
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
