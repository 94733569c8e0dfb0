// Contexts of one System that share a device and advance together.
#pragma once

#include "openmm/support/private_integrator.h"

#include <openmm/Context.h>
#include <openmm/System.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace fastnb {

class IntegratorCopies;

class Replicas {
public:
    using Properties = std::map<std::string, std::string>;

    // Each GPU Context starts a thread for every core.
    static constexpr int MAX_COUNT = 256;

    // `platform` is null for OpenMM's choice. The System must outlive this; the integrator need not.
    Replicas(const OpenMM::System &system, const OpenMM::Integrator &integrator, int count,
             OpenMM::Platform *platform, const Properties &properties);

    int count() const { return int(replicas.size()); }
    OpenMM::Context &context(int index) const;

    // See stepTogether.
    void step(int steps, int *stopped);
    // A row of computeStateEnergies for each replica. The count must not be negative.
    std::vector<double> energies(const std::vector<std::string> &names, const double *values, int stateCount,
                                 int groups) const;

private:
    std::vector<OpenMM::Context *> contexts() const;

    class Replica {
    public:
        Replica(const IntegratorCopies &copies, int index, int count);
        Replica(const Replica &) = delete;
        Replica &operator=(const Replica &) = delete;
        ~Replica();

        const std::unique_ptr<OpenMM::Integrator> integrator;
        std::unique_ptr<OpenMM::Context> context;

    private:
        int prepareSeed();

        int ownSeed; // while it stands in for the user's 0
        bool hasBegun = false;
    };

    // A linked Context borrows the device from another, which must outlive it and never be reinitialized. No
    // replica could promise that.
    OpenMM::System ownerSystem;
    PrivateIntegrator ownerIntegrator;
    std::unique_ptr<OpenMM::Context> owner;

    std::vector<std::unique_ptr<Replica>> replicas;
};

} // namespace fastnb
