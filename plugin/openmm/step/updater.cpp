#include "openmm/step/updater.h"

#include "openmm/compat/last_impl.h"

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

// One that names no kernel may do anything.
bool mayChangeVelocities(OpenMM::ForceImpl *impl) {
    return (impl->getKernelNames().empty() || (habitsOf(*impl) & CHANGES_VELOCITIES) != 0) &&
           dynamic_cast<LastImpl *>(impl) == nullptr;
}

// From the seed itself, since OpenMM's numbers round differently in a linked Context.
std::array<uint32_t, 4> firstNoiseState(int seed) {
    if (seed != 0)
        return {NOISE_TAG, uint32_t(seed), 0, 0};
    std::random_device entropy;
    return {NOISE_TAG, entropy(), entropy(), entropy()};
}

} // namespace

Updater::Updater(StepDevice &device, Evaluator &evaluator, bool usesStockNoise)
    : device(device), evaluator(evaluator), onDevice(device), usesStockNoise(usesStockNoise) {}

const std::string &Updater::refusal() {
    if (!knownRefusal) {
        const Status status = findConstraintGroups(device.context.getSystem(), groups);
        if (status != STATUS_UNSUPPORTED)
            check(status);
        knownRefusal = status == STATUS_OK ? "" : status_message();
    }
    return *knownRefusal;
}

void Updater::initialize(std::optional<int> seed) {
    OpenMM::ComputeContext &compute = device.compute();
    compute.initializeContexts();
    const auto &impls = device.context.getForceImpls();
    othersChangeVelocities = std::any_of(impls.begin(), impls.end(), mayChangeVelocities);
    // Whoever else draws from OpenMM's buffer would overwrite the state that ours leaves there.
    usesStockNoise = usesStockNoise || othersChangeVelocities ||
                     dynamic_cast<OpenMM::CompoundIntegrator *>(&device.context.getIntegrator()) != nullptr;
    if (!seed)
        return;
    const ContextSelector selector(compute);
    compute.getIntegrationUtilities().initRandomNumberGenerator(unsigned(*seed));
    compute.getIntegrationUtilities().getRandom().uploadSubArray(firstNoiseState(*seed).data(), 0, 1);
}

Stepper *Updater::stepper() {
    if (onDevice.get() == nullptr) {
        onDevice.create(stepper_create, device.config(), &groups);
        onDevice.get()->openmm = device.openmmState();
        const bool leaves = groups.leaves_sites;
        constraint_groups_release(&groups);
        groups.leaves_sites = leaves;
    }
    return onDevice.get();
}

void Updater::placeLeftSites() const {
    if (!leavesSites())
        return;
    const ContextSelector selector(device.compute());
    device.compute().getIntegrationUtilities().computeVirtualSites();
}

void Updater::expectUpdate() {
    if (!leavesSites())
        evaluator.expectUpdate();
}

void Updater::endStep(double stepSize) {
    OpenMM::ComputeContext &compute = device.compute();
    const ContextSelector selector(compute);
    compute.setTime(compute.getTime() + stepSize);
    compute.setStepCount(compute.getStepCount() + 1);
    stepCount++;
    compute.reorderAtoms();
}

void Updater::prepareNoise(int draws, UpdateRequest &request) {
    if (!usesStockNoise && reordersAtNoise == device.reorders())
        return;
    OpenMM::ComputeContext &compute = device.compute();
    OpenMM::IntegrationUtilities &utilities = compute.getIntegrationUtilities();
    const ContextSelector selector(compute);
    if (usesStockNoise) {
        request.flags |= STOCK_NOISE;
        request.noise_offset = utilities.prepareRandomNumbers(draws);
    }
    stepper()->openmm.noise = device.stockNoise();
    if (usesStockNoise)
        return;
    bool isFound = false;
    check(stepper_resume_noise(stepper(), &isFound));
    if (!isFound) // as after a checkpoint from stock
        check(stepper_seed_noise(stepper(), utilities.prepareRandomNumbers(1)));
    reordersAtNoise = device.reorders();
}

Update *Updater::Program::compiled() {
    if (update.get() == nullptr)
        update.create(update_create, updater.stepper(), &code);
    return update.get();
}

void Updater::Program::run(const double *values, Forces forces, const DeviceBuffer &kept,
                           const DeviceBuffer &variables) {
    StepDevice &device = updater.device;
    device.call(update_set_values, compiled(), values);
    UpdateRequest request = {update.get(), 0, 0, kept, variables};
    // As many numbers as stock takes, so that the same ones come.
    const OpenMM::ComputeContext &compute = device.compute();
    if (code.draws > 0)
        updater.prepareNoise(
            code.text == nullptr ? compute.getPaddedNumAtoms() : code.draws * compute.getNumAtoms(), request);
    // An energy query between the request and the step leaves the velocities alone.
    if ((code.changes_velocities || code.text != nullptr) && std::exchange(updater.cmMotionIsDue, false))
        request.flags |= REMOVES_CM_MOTION;
    if (forces == Forces::Kept)
        request.flags |= FROM_KEPT;
    else if (forces != Forces::None && kept.size > 0)
        request.flags |= KEEPS_FORCES;
    request.flags |= forces == Forces::InOpenMMBuffer ? FROM_OPENMM : 0;
    if (forces == Forces::Latest)
        updater.evaluator.runWith(updater.stepper(), request);
    else
        device.call(update_run, &request);
}

double Updater::Program::sum() {
    double total = 0;
    updater.device.call(partial_sums_receive, &updater.stepper()->sums, &total);
    return total;
}

} // namespace fastnb
