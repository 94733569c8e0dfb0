#include "openmm/step/mover.h"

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

Status findBundles(const OpenMM::System &system, Bundles &bundles) {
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
    return bundles_find(&topology, &bundles);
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

Mover::Mover(StepDevice &device, Evaluator &evaluator, bool usesStockNoise)
    : device(device), evaluator(evaluator), onDevice(device), usesStockNoise(usesStockNoise) {}

const std::string &Mover::refusal() {
    if (!knownRefusal) {
        const Status status = findBundles(device.context.getSystem(), bundles);
        if (status != STATUS_UNSUPPORTED)
            check(status);
        knownRefusal = status == STATUS_OK ? "" : status_message();
    }
    return *knownRefusal;
}

void Mover::initialize(std::optional<int> seed) {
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

Stepper *Mover::stepper() {
    if (onDevice.get() == nullptr) {
        onDevice.create(stepper_create, device.config(), &bundles);
        onDevice.get()->host = device.hostState();
        const bool leaves = bundles.leaves_sites;
        bundles_release(&bundles);
        bundles.leaves_sites = leaves;
    }
    return onDevice.get();
}

void Mover::placeLeftSites() const {
    if (!leavesSites())
        return;
    const ContextSelector selector(device.compute());
    device.compute().getIntegrationUtilities().computeVirtualSites();
}

void Mover::expectMove() {
    if (!leavesSites())
        evaluator.expectMove();
}

void Mover::endStep(double stepSize) {
    OpenMM::ComputeContext &compute = device.compute();
    const ContextSelector selector(compute);
    compute.setTime(compute.getTime() + stepSize);
    compute.setStepCount(compute.getStepCount() + 1);
    stepCount++;
    compute.reorderAtoms();
}

void Mover::prepareNoise(int draws, MoveRequest &request) {
    if (!usesStockNoise && reordersAtNoise == device.reorders())
        return;
    OpenMM::ComputeContext &compute = device.compute();
    OpenMM::IntegrationUtilities &utilities = compute.getIntegrationUtilities();
    const ContextSelector selector(compute);
    if (usesStockNoise) {
        request.flags |= HOST_NOISE;
        request.noise_offset = utilities.prepareRandomNumbers(draws);
    }
    stepper()->host.noise = device.hostNoise();
    if (usesStockNoise)
        return;
    bool isFound = false;
    check(stepper_resume_noise(stepper(), &isFound));
    if (!isFound) // as after a checkpoint from stock
        check(stepper_seed_noise(stepper(), utilities.prepareRandomNumbers(1)));
    reordersAtNoise = device.reorders();
}

Move *Mover::Program::compiled() {
    if (move.get() == nullptr)
        move.create(move_create, mover.stepper(), &code);
    return move.get();
}

void Mover::Program::run(const double *values, Forces forces, const DeviceBuffer &kept,
                         const DeviceBuffer &variables) {
    StepDevice &device = mover.device;
    device.call(move_set_values, compiled(), values);
    MoveRequest request = {move.get(), 0, 0, kept, variables};
    // As many numbers as stock takes, so that the same ones come.
    const OpenMM::ComputeContext &compute = device.compute();
    if (code.draws > 0)
        mover.prepareNoise(
            code.text == nullptr ? compute.getPaddedNumAtoms() : code.draws * compute.getNumAtoms(), request);
    // An energy query between the request and the step leaves the velocities alone.
    if ((code.changes_velocities || code.text != nullptr) && std::exchange(mover.driftIsDue, false))
        request.flags |= REMOVES_DRIFT;
    if (forces == Forces::Kept)
        request.flags |= FROM_KEPT;
    else if (forces != Forces::None && kept.size > 0)
        request.flags |= KEEPS_FORCES;
    request.flags |= forces == Forces::InHostBuffer ? FROM_HOST : 0;
    if (forces == Forces::Latest)
        mover.evaluator.runWith(mover.stepper(), request);
    else
        device.call(move_run, &request);
}

double Mover::Program::sum() {
    double total = 0;
    mover.device.call(partial_sums_receive, &mover.stepper()->sums, &total);
    return total;
}

} // namespace fastnb
