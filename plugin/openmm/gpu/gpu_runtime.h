// What the work of one Context shares: a runtime on each device, and its place in OpenMM's evaluation.
#pragma once

#include "openmm/compat/reorder_clock.h"
#include "openmm/gpu/domain_balancer.h"

#include <openmm/internal/ContextImpl.h>

#include <functional>
#include <optional>

namespace fastnb {

class GpuEngine;

struct RuntimeRequest {
    OpenMM::ContextImpl &context;
    bool isPeriodic, stockOrderInUse, positionsAreShared;
};

// OpenMM executes its forces one by one. Each of ours selects its terms; the last that is expected launches
// them all, and a post-computation adds the results.
class GpuRuntime {
public:
    // A pair force's place in the runtime. It keeps the engine alive.
    class Client;

    GpuRuntime(OpenMM::ContextImpl &context, GpuDevices devices, const RuntimeSetup &kind,
               bool isDeterministic);

    bool hasClients() const { return !clients.empty(); }

    const GpuDevices &devices() const { return ownDevices; }
    OpenMM::ComputeContext &compute() const { return ownDevices[0]->compute(); } // of the first device
    Box box() const;
    // After that, OpenMM takes no new interactions, derivatives or ComputeForceInfos.
    bool openmmIsInitialized() const { return compute().getEnergyBuffer().isInitialized(); }

    // Call before touching a device. All but the end of an evaluation runs on the caller's thread, so the
    // devices can share a model.
    void waitForWorkers() const;

    // Runs an evaluation apart on the first device, which sets three doubles an atom, and gives them by
    // particle.
    std::vector<OpenMM::Vec3> analyze(const std::function<void(GpuDevice &device, double *forces)> &run);

    // Once OpenMM has counted the evaluation; the first force to select does it otherwise. In one that is
    // held, the forces select their terms, and a step launches them.
    void open(bool forces, bool energy, bool holds = false);
    // From OpenMM's last turn in an evaluation, with the device current.
    void finish(size_t device);
    void atomsWereReordered();

    // These serve a Context on one device.
    // Adds the open evaluation's results to OpenMM's buffers ahead of its finish, which waits for the device.
    void exportResults();
    // Whether an update may take the next evaluation's forces. After a jump of the positions, the host first
    // looks at what the sort makes of them.
    bool isReadyToStep() const;
    // The atoms are about to move as in a step, though the Context takes none.
    void expectMove() { reorderClock.excuseCount(); }
    // Just before a step launches the held evaluation. With `endsIt`, no finish follows.
    void handOver(bool endsIt);

    void timeStages(bool on);
    std::optional<std::string> describeDomains() const;

    // The fourth component of OpenMM's positions, after the force that OpenMM gave it to has left.
    bool chargesAreFree = false;

    const bool isPeriodic, hasPairs;

private:
    void select(Client &client, bool forces, bool energy, bool selectsPairs,
                const std::function<void(size_t)> &onDevice);
    bool reorderIsUseful() const;
    void endEvaluation();

    OpenMM::ContextImpl &context;
    bool mayDelayReorders = false, positionsAreShared = false;
    GpuDevices ownDevices;
    std::optional<DomainBalancer> domains; // with several devices
    ReorderClock reorderClock;
    std::vector<Client *> clients;

    // Of each device, since OpenMM finishes each on a thread of its own.
    struct Progress {
        std::optional<int> evaluation; // that is open, by OpenMM's count
        bool isLaunched = false, inspects = false;
    };
    std::vector<Progress> progress;
    bool isHeld = false, needsInspection = true, hasDomains = false;
};

class GpuRuntime::Client {
public:
    // `groups` is a mask of those whose evaluation executes the force, or nothing if each evaluation does.
    Client(const RuntimeRequest &request, std::optional<unsigned> groups,
           std::function<void()> onReorder = {});
    Client(const Client &) = delete;
    Client &operator=(const Client &) = delete;
    ~Client();

    GpuRuntime *operator->() const { return &runtime; }

    // From the force's execute. `onDevice` selects its terms on the device of that number, which is current.
    void select(bool forces, bool energy, bool selectsPairs, const std::function<void(size_t)> &onDevice) {
        runtime.select(*this, forces, energy, selectsPairs, onDevice);
    }

private:
    friend GpuRuntime;

    const std::shared_ptr<GpuEngine> engine;
    GpuRuntime &runtime;
    const std::optional<unsigned> groups;
    const std::function<void()> onReorder;
    bool hasSelected = false;
};

} // namespace fastnb
