#include "openmm/gpu/gpu_engine.h"

#include <algorithm>

using OpenMM::ComputeContext;

namespace fastnb {

// With several devices, OpenMM calls it on each one's own thread.
struct GpuEngine::Finisher : ComputeContext::ForcePostComputation {
    Finisher(std::weak_ptr<GpuEngine> engine, size_t device) : engine(std::move(engine)), device(device) {}
    double computeForceAndEnergy(bool /*forces*/, bool /*energy*/, int /*groups*/) override {
        if (const auto alive = engine.lock())
            for (const auto &runtime : alive->runtimes)
                runtime->finish(device);
        return 0;
    }
    const std::weak_ptr<GpuEngine> engine;
    const size_t device;
};

struct GpuEngine::Listener : ComputeContext::ReorderListener {
    explicit Listener(std::weak_ptr<GpuEngine> engine) : engine(std::move(engine)) {}
    void execute() override {
        if (const auto alive = engine.lock()) {
            alive->reorderCount++;
            for (const auto &runtime : alive->runtimes)
                runtime->atomsWereReordered();
        }
    }
    const std::weak_ptr<GpuEngine> engine;
};

std::shared_ptr<GpuEngine> GpuEngine::of(OpenMM::ContextImpl &context) {
    std::shared_ptr<DeviceEngine> &kept = deviceEngineOf(context);
    if (!kept) {
        const auto engine = std::make_shared<GpuEngine>(context);
        engine->platforms[0].compute.addReorderListener(new Listener(engine));
        for (size_t i = 0; i < engine->platforms.size(); i++)
            engine->platforms[i].compute.addPostComputation(new Finisher(engine, i));
        kept = engine;
    }
    return std::static_pointer_cast<GpuEngine>(kept);
}

const DeviceLink &GpuEngine::link(size_t device) {
    while (links.size() <= device)
        links.push_back(std::make_unique<DeviceLink>(platforms[links.size()]));
    return *links[device];
}

GpuRuntime &GpuEngine::addRuntime(bool isPeriodic, bool hasPairs) {
    RuntimeSetup kind = {};
    kind.is_periodic = isPeriodic;
    kind.has_no_pairs = !hasPairs;
    kind.sharers = sharers;
    GpuDevices devices;
    for (size_t i = 0; i < platforms.size(); i++)
        devices.push_back(std::make_unique<GpuDevice>(link(i), kind));
    const bool isDeterministic = platforms[0].repeatability == REPEATS_ALWAYS;
    return *runtimes.emplace_back(
        std::make_unique<GpuRuntime>(context, std::move(devices), kind, isDeterministic));
}

GpuRuntime &GpuEngine::runtimeForPairs(bool isPeriodic) {
    for (const auto &runtime : runtimes)
        if (runtime->hasPairs && runtime->isPeriodic == isPeriodic)
            return *runtime;
    return addRuntime(isPeriodic, true);
}

GpuRuntime &GpuEngine::runtimeForSteps() {
    if (ofSteps == nullptr)
        ofSteps = runtimes.empty() ? &addRuntime(false, false) : runtimes.front().get();
    return *ofSteps;
}

void GpuEngine::dropIfUnused(const GpuRuntime &runtime) {
    if (&runtime != ofSteps && !runtime.hasClients())
        runtimes.erase(std::find_if(runtimes.begin(), runtimes.end(),
                                    [&](const auto &each) { return each.get() == &runtime; }));
}

GpuRuntime::Client::Client(const RuntimeRequest &request, std::optional<unsigned> groups,
                           std::function<void()> onReorder)
    : engine(GpuEngine::of(request.context)), runtime(engine->runtimeForPairs(request.isPeriodic)),
      groups(groups), onReorder(std::move(onReorder)) {
    runtime.waitForWorkers();
    if (!runtime.hasClients()) {
        runtime.mayDelayReorders = !request.stockOrderInUse;
        runtime.positionsAreShared = request.positionsAreShared;
    }
    runtime.clients.push_back(this);
}

GpuRuntime::Client::~Client() {
    runtime.clients.erase(std::find(runtime.clients.begin(), runtime.clients.end(), this));
    engine->dropIfUnused(runtime);
}

} // namespace fastnb
