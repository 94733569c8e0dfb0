// The core's model of a NonbondedForce, kept in step with the force and with its Context's parameters.
#pragma once

#include "openmm/bridge/core.h"
#include "openmm/bridge/spec_reader.h"
#include "openmm/dispatch/adapter.h"
#include "openmm/support/record.h"

#include <openmm/NonbondedForce.h>
#include <openmm/System.h>
#include <openmm/internal/ContextImpl.h>

#include <vector>

namespace fastnb {

ForceAnalysis toForceAnalysis(const Analysis &analysis, std::vector<OpenMM::Vec3> forces);

Request toRequest(const OpenMM::Vec3 box[3], bool forces, bool energy, TermSelection selection);

// Where stock's platforms differ from one another. The defaults are the Reference platform's.
struct StockHabits {
    int largestFftFactor = 0; // to which it rounds a mesh up; 0: not at all
    bool ljpmeUsesSwitch = false;
    bool onlyBSpline = false; // for a model that stands beside stock's kernel
};

class ForceModel {
public:
    ForceModel(const OpenMM::System &system, const OpenMM::NonbondedForce &force, StockHabits habits);

    Model *get() const { return model.get(); }
    std::shared_ptr<const Model> share() const { return model; }

    // Each of these two sets the model's change.
    void update(const OpenMM::NonbondedForce &force, int firstParticle, int lastParticle,
                OpenMM::ThreadPool *pool = nullptr);
    void readGlobals(const OpenMM::ContextImpl &context);

    // A value of each global for each state; nothing if all states are the present one.
    std::vector<double> expandStates(const StateTable &states) const;

    std::vector<std::string> derivativeNames() const;
    // `values` are in the order of those names.
    void addDerivatives(const double *values, std::map<std::string, double> &sums) const;

    void getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const;
    void getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const;
    void describe(Record &record) const;

private:
    const OpenMM::System &system;
    std::vector<std::string> globalNames;
    std::vector<const double *> globalSources; // in the Context
    std::vector<double> globalValues;
    SpecReader changeReader;
    uint64_t revision; // of the additions that the model has
    std::shared_ptr<Model> model;
};

} // namespace fastnb
