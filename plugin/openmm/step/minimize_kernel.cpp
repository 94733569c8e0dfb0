#include "openmm/step/minimize_kernel.h"

#include <openmm/LocalEnergyMinimizer.h>

#include <algorithm>
#include <exception>

using OpenMM::ContextImpl;

namespace fastnb {

#if OPENMM_HAS_MINIMIZE_KERNEL

namespace {

// OpenMM's springs meet the constraints no more closely than this.
constexpr double FINEST_SPRING_TOLERANCE = 1e-4;

// Answers the core's calls during one minimization.
struct Host {
    // OpenMM's code and the user's run without the device current, as on stock. The core takes no exceptions.
    template <class Work> static Status answer(void *argument, Work work) {
        Host &host = *static_cast<Host *>(argument);
        try {
            const OpenMM::ContextDeselector deselector(host.device.compute());
            if (host.hasSites)
                host.device.context.computeVirtualSites();
            work(host);
            return STATUS_OK;
        } catch (...) {
            host.failure = std::current_exception();
            return STATUS_DEVICE;
        }
    }

    static Status evaluate(void *argument, const Sequel *sequel, int repeats, TrialEnergy *energy) {
        return answer(argument, [&](Host &host) {
            // OpenMM's kernels place the sites, and pass their forces on.
            *energy = host.evaluations.evaluateTrial(host.groups, host.hasSites ? nullptr : sequel, repeats);
        });
    }

    static Status report(void *argument, const MinimizerReport *report, bool *stops) {
        return answer(argument, [&](Host &host) {
            const size_t size = 3 * size_t(host.device.compute().getNumAtoms());
            std::map<std::string, double> figures = {{"system energy", report->system_energy},
                                                     {"restraint energy", report->spring_energy},
                                                     {"restraint strength", report->stiffness},
                                                     {"max constraint error", report->constraint_error}};
            *stops = host.reporter->report(report->iteration, {report->positions, report->positions + size},
                                           {report->gradient, report->gradient + size}, figures);
        });
    }

    StepDevice &device;
    Evaluations &evaluations;
    OpenMM::MinimizationReporter *reporter;
    int groups;
    bool hasSites;
    std::exception_ptr failure;
};

class Kernel final : public OpenMM::MinimizeKernel {
public:
    Kernel(std::shared_ptr<StepDevice> given, std::shared_ptr<Evaluations> evaluations)
        : MinimizeKernel(Name(), given->context.getPlatform()), device(std::move(given)),
          evaluations(std::move(evaluations)), minimizer(*device) {}

    void initialize(const OpenMM::System &system) override {
        const int count = device->compute().getNumAtoms();
        std::vector<Constraint> constraints(system.getNumConstraints());
        for (size_t i = 0; i < constraints.size(); i++) {
            int *const atoms = constraints[i].atoms;
            system.getConstraintParameters(int(i), atoms[0], atoms[1], constraints[i].length);
            if (std::min(atoms[0], atoms[1]) < 0 || std::max(atoms[0], atoms[1]) >= count)
                throw Error(FASTNB_INVALID, "constraint " + std::to_string(i) +
                                                " names a particle that the Context lacks; reinitialize it");
        }
        for (int i = 0; i < system.getNumParticles(); i++)
            hasSites = hasSites || system.isVirtualSite(i);
        minimizer.create(minimizer_create, device->stepper(), constraints.data(), int(constraints.size()));
    }

    void execute(ContextImpl &context, double tolerance, int maxIterations,
                 OpenMM::MinimizationReporter *reporter) override {
        const OpenMM::Integrator &integrator = context.getIntegrator();
        const double constraintTolerance = integrator.getConstraintTolerance(),
                     springTolerance = std::max(FINEST_SPRING_TOLERANCE, constraintTolerance);
        context.applyConstraints(springTolerance);
        Host host = {*device,  *evaluations, reporter, integrator.getIntegrationForceGroups(),
                     hasSites, nullptr};
        const MinimizerJob job = {tolerance, springTolerance, maxIterations,
                                  &host,     Host::evaluate,  reporter != nullptr ? Host::report : nullptr};
        bool isStuck = false;
        try {
            device->call(minimizer_run, minimizer.get(), &job, &isStuck);
        } catch (const Error &) {
            std::rethrow_exception(host.failure ? host.failure : std::current_exception());
        }
        if (hasSites)
            context.computeVirtualSites();
        if (isStuck)
            return leaveToStock(context, tolerance, maxIterations, reporter);
        if (constraintTolerance < springTolerance)
            context.applyConstraints(constraintTolerance);
        // A CustomIntegrator may take the forces that it finds for those of the latest evaluation.
        context.calcForcesAndEnergy(true, true, host.groups);
    }

private:
    // It goes to the CPU for what floats can't hold, and raises its own error if that doesn't help.
    void leaveToStock(ContextImpl &context, double tolerance, int maxIterations,
                      OpenMM::MinimizationReporter *reporter) {
        if (!stock) {
            stock = device->createStock<MinimizeKernel>();
            stock->initialize(context.getSystem());
        }
        stock->execute(context, tolerance, maxIterations, reporter);
    }

    const std::shared_ptr<StepDevice> device;
    const std::shared_ptr<Evaluations> evaluations;
    OnDevice<Minimizer, minimizer_destroy> minimizer;
    std::unique_ptr<MinimizeKernel> stock;
    bool hasSites = false;
};

} // namespace

std::vector<std::string> minimizeKernelNames() {
    return {Kernel::Name()};
}

OpenMM::KernelImpl *createMinimizeKernel(const std::string &name, const std::shared_ptr<StepDevice> &device,
                                         const std::shared_ptr<Evaluations> &evaluations) {
    return name == Kernel::Name() ? new Kernel(device, evaluations) : nullptr;
}

#else

std::vector<std::string> minimizeKernelNames() {
    return {};
}

OpenMM::KernelImpl *createMinimizeKernel(const std::string & /*name*/,
                                         const std::shared_ptr<StepDevice> & /*device*/,
                                         const std::shared_ptr<Evaluations> & /*evaluations*/) {
    return nullptr;
}

#endif

} // namespace fastnb
