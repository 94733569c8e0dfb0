#include "openmm/takeover/planner.h"

#include "openmm/compat/force_name.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/support/error.h"
#include "openmm/takeover/accelerated_twin.h"
#include "openmm/takeover/choice.h"
#include "openmm/takeover/tuned_force.h"

#include <openmm/internal/CustomNonbondedForceImpl.h>
#include <openmm/internal/NonbondedForceImpl.h>

#include <algorithm>

using OpenMM::ContextImpl;
using OpenMM::Force;

namespace fastnb {
namespace {

// Another plugin may have replaced the factory, and a subclass's Impl may have a kernel of its own.
template <class Impl, class Kernel> bool isDispatched(OpenMM::ForceImpl &impl, ContextImpl &context) {
    const std::vector<std::string> names = impl.getKernelNames();
    if (dynamic_cast<Impl *>(&impl) == nullptr || std::count(names.begin(), names.end(), Kernel::Name()) == 0)
        return false;
    OpenMM::Kernel probe = context.getPlatform().createKernel(Kernel::Name(), context);
    return dynamic_cast<Kernel *>(&probe.getImpl()) != nullptr;
}

std::vector<const Force *> findDispatchedForces(ContextImpl &context) {
    std::vector<const Force *> forces;
    for (OpenMM::ForceImpl *const impl : context.getForceImpls())
        if (isDispatched<OpenMM::NonbondedForceImpl, Dispatcher>(*impl, context) ||
            isDispatched<OpenMM::CustomNonbondedForceImpl, CustomDispatcher>(*impl, context))
            forces.push_back(&impl->getOwner());
    return forces;
}

// This engine's kernels for a choice. OpenMM never destroys a Context that failed to initialize, so the
// dispatchers get none of them until all are ready.
class OwnKernels {
public:
    // Makes the models. It touches neither the device nor the Context.
    OwnKernels(PairForces &pairForces, const Choice &choice) : pairForces(pairForces), choice(choice) {
        for (CustomDispatcher *const custom : pairForces.customs)
            if (takes(*custom->force))
                customForces.push_back({custom, nullptr, nullptr});
        for (Dispatcher *const dispatcher : pairForces.nonbonded)
            if (takes(*dispatcher->force))
                addNonbonded(*dispatcher);
    }

    void initialize() {
        ContextImpl &context = pairForces.context;
        for (const Nonbonded &nonbonded : nonbondedForces)
            nonbonded.kernel->initialize(context.getSystem(), nonbonded.tuned ? nonbonded.tuned->draft()
                                                                              : *nonbonded.dispatcher->force);
        for (Custom &custom : customForces) {
            const OpenMM::CustomNonbondedForce &force = *custom.dispatcher->force;
            custom.kernel = pairForces.adapter.general->create({context, force, pairForces.stockListInUse});
            if (custom.absorber == nullptr)
                custom.kernel->activate(force);
        }
    }

    void handOver() {
        for (Nonbonded &nonbonded : nonbondedForces) {
            nonbonded.dispatcher->useOwn(std::move(nonbonded.kernel),
                                         choice.of(*nonbonded.dispatcher->force));
            if (nonbonded.tuned)
                nonbonded.tuned->takeUpdates();
        }
        for (Custom &custom : customForces) {
            if (custom.absorber != nullptr)
                custom.absorber->takeUpdates(*custom.dispatcher, std::move(custom.kernel));
            else
                custom.dispatcher->useGeneral(std::move(custom.kernel), choice.of(*custom.dispatcher->force));
        }
        pairForces.fuse();
    }

private:
    struct Nonbonded {
        Dispatcher *dispatcher;
        std::shared_ptr<TunedForce> tuned; // null if the kernel reads the user's force
        std::unique_ptr<FastKernel> kernel;
    };

    struct Custom {
        CustomDispatcher *dispatcher;
        TunedForce *absorber;
        std::unique_ptr<GeneralKernel> kernel;
    };

    bool takes(const Force &force) const {
        return choice.has(force) && choice.of(force).route != Route::Stock;
    }

    void addNonbonded(Dispatcher &dispatcher) {
        std::vector<CustomDispatcher *> candidates;
        for (const Custom &custom : customForces)
            if (custom.absorber == nullptr && !isOnStepPath(pairForces.context, dispatcher.force))
                candidates.push_back(custom.dispatcher);
        Nonbonded nonbonded = {&dispatcher, TunedForce::createIfUseful(pairForces, dispatcher, candidates),
                               nullptr};
        nonbonded.kernel =
            nonbonded.tuned ? nonbonded.tuned->createFirstKernel() : pairForces.createFast(*dispatcher.force);
        for (Custom &custom : customForces)
            if (nonbonded.tuned && nonbonded.tuned->absorbs(*custom.dispatcher))
                custom.absorber = nonbonded.tuned.get();
        nonbondedForces.push_back(std::move(nonbonded));
    }

    PairForces &pairForces;
    const Choice &choice;
    std::vector<Nonbonded> nonbondedForces;
    std::vector<Custom> customForces;
};

class Planner final : public PairForces {
public:
    using PairForces::PairForces;

    // The choice waits for the last force, so that OpenMM has checked all that it reads.
    void admit(const Force &force) override {
        nameOf(force); // so that no other thread writes the name while the force is copied
        if (!settings) {
            settings = currentSettings(context.getSystem(), context.getIntegrator());
            if (settings->asksForEngine())
                awaited = findDispatchedForces(context);
        }
        if (std::count(awaited.begin(), awaited.end(), &force) == 0)
            assign({Takeover::None, false}, {&force});
        else if (++arrivals == awaited.size())
            assign(*settings, awaited);
    }

private:
    void assign(Settings asked, const std::vector<const Force *> &forces) {
        Choice choice(*this, asked, forces);
        if (const auto failure = giveOwnKernels(choice)) {
            choice.standAside("fastnb can't take this Context: " + *failure);
            giveOwnKernels(choice);
        }
        giveStockKernels(choice);
        if (asked.asksForEngine())
            keepTwinIfNeeded(choice, forces);
    }

    // An update of a FastNonbondedForce carries more than a copy could follow, and it has a virial anyway.
    void keepTwinIfNeeded(const Choice &choice, std::vector<const Force *> forces) {
        const auto isLeft = [&](const Force *force) {
            return choice.of(*force).route == Route::Stock || isOnStepPath(context, force);
        };
        const auto isOurClass = [](const Force *force) { return isFast(*force); };
        forces.erase(std::remove_if(forces.begin(), forces.end(), isOurClass), forces.end());
        if (std::any_of(forces.begin(), forces.end(), isLeft))
            twin = createTwin(context, forces);
    }

    // Returns the cause of a failure that OpenMM's kernels can make good, and throws any other.
    std::optional<std::string> giveOwnKernels(const Choice &choice) {
        stockListInUse = choice.isStockListInUse();
        std::optional<OwnKernels> kernels;
        try {
            kernels.emplace(*this, choice);
            kernels->initialize();
        } catch (const Error &error) {
            // With the models made, only a setting of the user's can be invalid, and a FastNonbondedForce
            // would need the same device.
            const bool isFatal = kernels && (error.status == FASTNB_INVALID || choice.hasFastForce());
            if (isFatal || !choice.takesStockForces())
                throw;
            return error.cause();
        }
        kernels->handOver();
        return std::nullopt;
    }

    template <class Dispatchers, class Create>
    void giveStockKernels(const Choice &choice, const Dispatchers &dispatchers, Create create) {
        for (auto *const dispatcher : dispatchers) {
            const auto &force = *dispatcher->force;
            if (!choice.has(force) || choice.of(force).route != Route::Stock)
                continue;
            auto kernel = create(context);
            kernel->initialize(context.getSystem(), force);
            dispatcher->useStock(std::move(kernel), choice.of(force));
        }
    }

    void giveStockKernels(const Choice &choice) {
        giveStockKernels(choice, nonbonded, adapter.createStock);
        giveStockKernels(choice, customs, adapter.createStockCustom);
    }

    std::optional<Settings> settings;
    std::vector<const Force *> awaited;
    size_t arrivals = 0;
};

} // namespace

std::shared_ptr<PairForces> plannerFor(const Adapter &adapter, ContextImpl &context) {
    std::shared_ptr<PairForces> &planner = ContextEngine::of(context).pairForces;
    if (!planner)
        planner = std::make_shared<Planner>(adapter, context);
    return planner;
}

} // namespace fastnb
