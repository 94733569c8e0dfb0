// A Custom force on each of a Context's devices, for as long as its tables keep their shapes.
#pragma once

#include "openmm/custom/custom_model.h"
#include "openmm/custom/topology.h"
#include "openmm/dispatch/adapter.h"
#include "openmm/gpu/gpu_runtime.h"

namespace fastnb {

// What is fixed when the Context is made.
struct CustomSetting {
    RuntimeRequest request;
    int forceGroup;
    std::shared_ptr<const Topology> topology;
    std::vector<bool> tablesArePeriodic;
    std::vector<std::string> derivativeNames;
};

// GeneralKernel describes its methods.
class RunningForce {
public:
    RunningForce(const CustomSetting &setting, const OpenMM::CustomNonbondedForce &force);
    RunningForce(const RunningForce &) = delete;
    RunningForce &operator=(const RunningForce &) = delete;
    ~RunningForce();

    bool fuseWith(FastKernel &kernel);
    FastKernel *fusedKernel() const { return fused; }
    double evaluate(bool wantsForces, bool wantsEnergy);
    // False, with nothing changed, if a table has another shape.
    bool update(const OpenMM::CustomNonbondedForce &force, int firstParticle, int lastParticle);
    bool meetsAllPairs() const { return custom_meets_all_pairs((*forces)[0]); }
    bool hasMembers() const { return !members.empty(); }
    bool isIdle() const { return custom_is_idle((*forces)[0]); }
    size_t memberCount() const { return members.size(); }
    std::vector<double> energyDifferences(const StateTable &states);
    ForceAnalysis analyze();

private:
    using Forces = OnEachDevice<CustomPairs, custom_destroy>;

    std::vector<int> chooseMembers() const;
    void createOnDevices();
    bool adaptCode();
    void sendTables();
    CustomModel::ParticleSink sinkToDevices();
    void sendGlobals();
    double volume() const;
    double correctionAt(const std::vector<double> &values);

    const CustomSetting &setting;
    GpuRuntime::Client runtime;
    CustomModel model;
    const int particleCount;
    const std::vector<int> members;
    std::unique_ptr<Forces> forces;
    FastKernel *fused = nullptr; // whoever replaces it calls fuseWith again
    std::vector<double> globals; // as they were sent last
    bool globalsAreStale = true;
};

} // namespace fastnb
