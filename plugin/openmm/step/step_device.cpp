#include "openmm/step/step_device.h"

#include "openmm/compat/force_name.h"
#include "openmm/compat/last_impl.h"
#include "openmm/step/thermostat_pairs.h"

#include <openmm/common/BondedUtilities.h>
#include <openmm/common/IntegrationUtilities.h>

namespace fastnb {
namespace {

bool isPairForce(OpenMM::ForceImpl &impl) {
    const std::vector<std::string> names = impl.getKernelNames();
    return names == std::vector{OpenMM::CalcNonbondedForceKernel::Name()} ||
           names == std::vector{OpenMM::CalcCustomNonbondedForceKernel::Name()};
}

bool isEmpty(const OpenMM::Force &force) {
    const auto *const bonds = dynamic_cast<const OpenMM::CustomBondForce *>(&force);
    return bonds != nullptr && bonds->getNumBonds() == 0;
}

} // namespace

StepDevice::StepDevice(std::shared_ptr<GpuEngine> given, const StepRequest &request)
    : context(request.context), presentGroups(request.presentGroups), engine(std::move(given)),
      ownPairForces(request.ownPairForces), stockIntegrators(int(partsOf(context.getIntegrator()).size())) {
    facts.is_deterministic = engine->platforms[0].repeatability == REPEATS_ALWAYS;
    facts.has_several_integrators =
        dynamic_cast<OpenMM::CompoundIntegrator *>(&context.getIntegrator()) != nullptr;
    facts.wants_stock_noise = request.usesStockNoise;
}

StepDevice::~StepDevice() {
    const DeviceSelector selector(compute());
    queue.reset();
    ownStepper.reset();
}

void StepDevice::survey() {
    for (OpenMM::ForceImpl *const impl : context.getForceImpls()) {
        const unsigned habits = habitsOf(*impl);
        if (dynamic_cast<LastImpl *>(impl) != nullptr)
            continue;
        // One that names no kernel may do anything.
        facts.others_change_velocities |=
            impl->getKernelNames().empty() || (habits & CHANGES_VELOCITIES) != 0;
        const OpenMM::Force &force = impl->getOwner();
        const auto assigned = assignments.find(&force);
        if (isPairForce(*impl)) {
            pairForces++;
        } else if (assigned != assignments.end() && assigned->second.route == Route::Own) {
            continue;
        } else if ((habits & (IN_STOCK_BONDED | HAS_NO_TERMS)) == 0) {
            foreignForce = nameOf(force);
            facts.foreign_force = foreignForce.c_str();
        } else if ((habits & IN_STOCK_BONDED) != 0 && !isEmpty(force)) {
            stockGroups |= 1U << force.getForceGroup();
            stockTermsArePeriodic |= force.usesPeriodicBoundaryConditions();
        }
    }
}

Fusion StepDevice::fusion() const {
    FusionFacts now = facts;
    now.has_stock_pairs = ownPairForces() != pairForces;
    now.has_two_runtimes = engine->hasTwoRuntimes();
    now.has_derivatives = !compute().getEnergyParamDerivNames().empty();
    now.has_stock_integrator = stockIntegrators > 0;
    return fusion_decide(&now);
}

Stepper *StepDevice::stepper() {
    if (!ownStepper) {
        const DeviceLink &link = engine->link(0);
        const OpenMMBuffers buffers = link.openmmBuffers();
        const OpenMMState state = {buffers.positions,
                                   buffers.corrections,
                                   buffers.forces,
                                   link.borrow(compute().getVelm(), config_mixed4(config())),
                                   link.borrow(compute().getAtomIndexArray(), {DEVICE_INT32, 1}),
                                   buffers.energy};
        const DeviceSelector selector(compute());
        create(ownStepper, stepper_create, coreRuntime(), &state);
    }
    return ownStepper.get();
}

void StepDevice::run(Step step, const UpdateRequest &request) {
    step_add_update(&step, request, STEP_IN_TURN, SCALAR_OF_UPDATE);
    if (update_sums(request.update))
        step_add(&step, {STEP_SEND, STEP_IN_TURN, 0, 0, {}, {}, {}});
    if (!fusion().queues_steps)
        return call(step_run, stepper(), &step);
    const DeviceSelector selector(compute());
    if (!queue)
        create(queue, step_queue_create, stepper());
    call(step_queue_add, queue.get(), &step);
}

void StepDevice::launchQueuedSteps() const {
    if (queue)
        call(device_run_deferred, config()->context);
}

void StepDevice::openmmForcesWillChange() {
    if (ownStepper)
        ownStepper->forces_are_clear = false;
}

int StepDevice::largestCoupledBlock() const {
    return coupled_largest_block(device_info(engine->link(0).context()), engine->link(0).precision());
}

DeviceBuffer StepDevice::stockNoise() const {
    return engine->link(0).borrow(compute().getIntegrationUtilities().getRandom(), {DEVICE_FLOAT, 4});
}

DeviceBuffer StepDevice::openmmParameters() const {
    launchQueuedSteps();
    const DeviceSelector selector(compute());
    compute().updateGlobalParamValues(); // which makes the array
    return engine->link(0).borrow(compute().getGlobalParamValues(), config_real(config(), 1));
}

// The device is current. The core takes no exceptions.
Status StepDevice::enqueueStockBonded(void *device, unsigned groups, DeviceStream *stream) {
    const StepDevice &self = *static_cast<StepDevice *>(device);
    OpenMM::ComputeContext &compute = self.compute();
    const OpenMM::ComputeQueue previous = compute.getCurrentQueue();
    Status status = STATUS_OK;
    try {
        if (stream != self.config()->stream)
            compute.setCurrentQueue(self.engine->platforms[0].wrapStream(device_stream_native(stream)));
        compute.getBondedUtilities().computeInteractions(int(groups));
    } catch (const std::exception &error) {
        status = status_fail(STATUS_DEVICE, "OpenMM's bonded kernel failed: %s", error.what());
    }
    compute.setCurrentQueue(previous);
    return status;
}

void DeviceVectors::upload(size_t first, const std::vector<OpenMM::Vec3> &vectors) const {
    std::vector<std::array<double, 4>> rows;
    rows.reserve(vectors.size());
    for (const OpenMM::Vec3 &vector : vectors)
        rows.push_back({vector[0], vector[1], vector[2], 0});
    device.call(upload_reals, &buffer, device.config()->stream, first, rows.size(), rows.data());
}

std::vector<OpenMM::Vec3> DeviceVectors::download(size_t first, size_t count) const {
    std::vector<double> rows(4 * count);
    const DeviceCopy copy = {device.config()->stream, buffer.type, first, count, false, nullptr, nullptr};
    device.call(device_copy_from, &buffer, rows.data(), copy);
    if (buffer.type.scalar == DEVICE_FLOAT)
        widen_in_place(rows.data(), rows.size());
    std::vector<OpenMM::Vec3> vectors(count);
    for (size_t i = 0; i < count; i++)
        vectors[i] = {rows[4 * i], rows[4 * i + 1], rows[4 * i + 2]};
    return vectors;
}

} // namespace fastnb
