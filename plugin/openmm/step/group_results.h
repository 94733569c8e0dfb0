// The forces and energies of force groups that a CustomIntegrator has asked for, at the present positions and
// parameters.
//
// A boosted integrator asks for the energy of all groups and of some, and then for the forces of each. So the
// requests that followed an instruction the last time are expected again. Each group is then evaluated once,
// and one that has only bonded terms beside another. Energies are sums of those parts, and the host waits
// once for them all, or not at all.
#pragma once

#include "openmm/step/integration.h"

namespace fastnb {

struct GroupRequest {
    unsigned groups;
    bool forces, energy;
};

class GroupResults {
public:
    struct Sum {
        double onHost = 0;
        std::vector<int> scalars; // which are to be added
    };

    // The energy, and then its derivatives.
    using Totals = std::vector<Sum>;

    struct Result {
        std::optional<DeviceVectors> forces;
        bool hasForces = false;
        std::optional<Totals> totals;
    };

    // `saver` is an update that only reads the forces.
    GroupResults(Integration &integration, std::vector<std::string> derivativeNames,
                 Integration::Program &saver)
        : integration(integration), derivativeNames(std::move(derivativeNames)), saver(saver) {}

    // Whether the caller can take energies that are on the device.
    bool leavesEnergies = false;

    void forget();
    bool has(const GroupRequest &request);
    // Valid as long as this object is.
    const Result &of(unsigned groups) { return results[groups]; }

    // Notes the request of the instruction at that place, and meets it unless that has been done. With
    // `both`, a later one may want the other of forces and energy. If it gives true, the forces are not yet
    // in their buffer, and an update must take them from the latest evaluation at once.
    bool supply(size_t place, const GroupRequest &request, bool both);
    // From the latest evaluation, to their buffer.
    void saveForces(unsigned groups);

private:
    using Requests = std::vector<GroupRequest>;

    bool mayPostpone(size_t count) const;
    const DeviceBuffer *bufferOf(unsigned groups);
    Totals evaluateNow(const GroupRequest &request);
    Totals evaluatePostponed(const GroupRequest &request, bool savesForces, unsigned groupsApart = 0);
    void receive(std::vector<Totals> &parts);
    void evaluateInParts(const Requests &expected);
    double evaluate(const GroupRequest &request);

    Integration &integration;
    const std::vector<std::string> derivativeNames;
    Integration::Program &saver;
    std::map<unsigned, Result> results;
    std::map<size_t, Requests> sequels; // by the place of the first request for an energy
    Requests *openSequel = nullptr;
    int nextScalar = FIRST_SCALAR_OF_PARTS;
};

} // namespace fastnb
