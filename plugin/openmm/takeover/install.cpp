#include "openmm/takeover/install.h"

#include "openmm/compat/registered_factory.h"
#include "openmm/compat/version.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/dispatch/derivative_names.h"
#include "openmm/dispatch/pair_forces.h"
#include "openmm/support/error.h"
#include "openmm/takeover/announcement.h"
#include "openmm/takeover/planner.h"
#include "openmm/takeover/step_choice.h"

#include <openmm/DrudeKernels.h>

#include <mutex>
#include <set>

using OpenMM::Platform;

namespace fastnb {
namespace {

template <class Kernel> class DispatchingFactory : public OpenMM::KernelFactory {
public:
    explicit DispatchingFactory(const Adapter &adapter) : adapter(adapter) {}

    OpenMM::KernelImpl *createKernelImpl(std::string /*name*/, const Platform & /*platform*/,
                                         OpenMM::ContextImpl &context) const override {
        return new Kernel(plannerFor(adapter, context));
    }

private:
    const Adapter &adapter;
};

// Null leaves it to OpenMM.
OpenMM::KernelImpl *createStepKernel(const Adapter &adapter, const std::string &name,
                                     OpenMM::ContextImpl &context) {
    const ContextEngine *const engine = ContextEngine::find(context);
    if (engine == nullptr)
        return nullptr;
    if (engine->step)
        return engine->step->createKernel(name);
    const bool isCheckpoints = engine->replica.count > 0 && name == OpenMM::UpdateStateDataKernel::Name();
    return isCheckpoints ? adapter.step->createCheckpointKernel(context, engine->replica) : nullptr;
}

class StepFactory : public OpenMM::KernelFactory {
public:
    explicit StepFactory(const Adapter &adapter) : adapter(adapter) {}

    OpenMM::KernelImpl *createKernelImpl(std::string name, const Platform & /*platform*/,
                                         OpenMM::ContextImpl &context) const override {
        OpenMM::KernelImpl *const own = createStepKernel(adapter, name, context);
        return own != nullptr ? own : adapter.createNamedStock(name, context);
    }

private:
    const Adapter &adapter;
};

// Stands before another plugin's factory.
class ReplacingFactory : public OpenMM::KernelFactory {
public:
    explicit ReplacingFactory(const OpenMM::KernelFactory &stock) : stock(stock) {}

    OpenMM::KernelImpl *createKernelImpl(std::string name, const Platform &platform,
                                         OpenMM::ContextImpl &context) const override {
        std::unique_ptr<OpenMM::KernelImpl> kernel(stock.createKernelImpl(name, platform, context));
        const ContextEngine *const engine = ContextEngine::find(context);
        return engine != nullptr && engine->step ? engine->step->replaceKernel(std::move(kernel))
                                                 : kernel.release();
    }

private:
    const OpenMM::KernelFactory &stock;
};

// That plugin may be loaded after this one.
void standBeforeDrudePlugin(Platform &platform) {
    static std::mutex mutex;
    static std::set<const OpenMM::KernelFactory *> ours;
    const std::lock_guard guard(mutex);
    for (const std::string &name :
         {OpenMM::CalcDrudeForceKernel::Name(), OpenMM::IntegrateDrudeLangevinStepKernel::Name()})
        if (const OpenMM::KernelFactory *const stock = registeredFactory(platform, name);
            stock != nullptr && ours.count(stock) == 0) {
            auto *const factory = new ReplacingFactory(*stock);
            platform.registerKernelFactory(name, factory);
            ours.insert(factory);
        }
}

// Each Context asks for this kernel first.
class WatchingFactory : public OpenMM::KernelFactory {
public:
    explicit WatchingFactory(const Adapter &adapter) : adapter(adapter) {}

    OpenMM::KernelImpl *createKernelImpl(std::string name, const Platform & /*platform*/,
                                         OpenMM::ContextImpl &context) const override {
        if (adapter.step->createPath != nullptr)
            standBeforeDrudePlugin(context.getPlatform());
        declareDerivatives(adapter, context);
        chooseStepPath(adapter, context);
        announceWhenComplete(context);
        OpenMM::KernelImpl *const own = createStepKernel(adapter, name, context);
        return own != nullptr ? own : adapter.hooks.createStock(context).release();
    }

private:
    const Adapter &adapter;
};

// Unlocked, like OpenMM's own list of platforms.
std::map<std::string, const Adapter *> &adapters() {
    static std::map<std::string, const Adapter *> byPlatformName;
    return byPlatformName;
}

} // namespace

void install(Platform &platform) {
    checkOpenMMVersion();
    const auto found = adapters().find(platform.getName());
    if (found == adapters().end())
        throw Error(FASTNB_UNSUPPORTED,
                    "no plugin library is loaded for the " + platform.getName() + " platform");
    // The platform deletes them.
    const Adapter &adapter = *found->second;
    platform.registerKernelFactory(OpenMM::CalcForcesAndEnergyKernel::Name(), new WatchingFactory(adapter));
    platform.registerKernelFactory(Dispatcher::Name(), new DispatchingFactory<Dispatcher>(adapter));
    if (adapter.createStockCustom != nullptr)
        platform.registerKernelFactory(CustomDispatcher::Name(),
                                       new DispatchingFactory<CustomDispatcher>(adapter));
    for (const std::string &name : adapter.step->kernelNames())
        platform.registerKernelFactory(name, new StepFactory(adapter));
}

void registerAdapter(const Adapter &adapter) {
    // An exception here would stop OpenMM from loading other plugins. Any use of this one reports it instead.
    if (!isOpenMMVersionSupported())
        return;
    adapters()[adapter.platformName] = &adapter;
    installOnNewPlatforms();
}

void installOnNewPlatforms() {
    static std::mutex mutex;
    static std::set<const Platform *> served; // OpenMM never deletes one that is registered
    const std::lock_guard guard(mutex);
    for (int i = 0; i < Platform::getNumPlatforms(); i++) {
        Platform &platform = Platform::getPlatform(i);
        if (adapters().count(platform.getName()) > 0 && served.insert(&platform).second)
            install(platform);
    }
}

} // namespace fastnb
