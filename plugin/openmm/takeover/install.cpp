#include "openmm/takeover/install.h"

#include "openmm/compat/version.h"
#include "openmm/dispatch/context_record.h"
#include "openmm/dispatch/step_dispatch.h"
#include "openmm/support/error.h"
#include "openmm/takeover/announcement.h"
#include "openmm/takeover/planner.h"
#include "openmm/takeover/step_choice.h"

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

class StepFactory : public OpenMM::KernelFactory {
public:
    explicit StepFactory(const Adapter &adapter) : adapter(adapter) {}

    OpenMM::KernelImpl *createKernelImpl(std::string name, const Platform & /*platform*/,
                                         OpenMM::ContextImpl &context) const override {
        OpenMM::KernelImpl *const own = createStepKernel(name, context);
        return own != nullptr ? own : adapter.createNamedStock(name, context);
    }

private:
    const Adapter &adapter;
};

// Each Context asks for this kernel first.
class WatchingFactory : public OpenMM::KernelFactory {
public:
    explicit WatchingFactory(const Adapter &adapter) : adapter(adapter) {}

    OpenMM::KernelImpl *createKernelImpl(std::string name, const Platform & /*platform*/,
                                         OpenMM::ContextImpl &context) const override {
        contextBegins(adapter, context);
        chooseStepPath(adapter, context);
        announceWhenComplete(context);
        OpenMM::KernelImpl *const own = createStepKernel(name, context);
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
    if (adapter.createStepPath != nullptr)
        for (const std::string &name : stepKernelNames())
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
