// The forces and energies of force groups that a CustomIntegrator has asked for, at the present positions and
// parameters.
//
// A boosted integrator asks for the energy of all groups and of some, and then for the forces of each. So the
// requests that followed an instruction the last time are expected again. Each group is then evaluated once,
// energies are sums of those parts, and the host waits once for them all, or not at all.
#pragma once

#include "openmm/step/integration.h"

namespace fastnb {

struct GroupRequest {
    unsigned groups;
    bool forces, energy;
};

class GroupResults {
public:
    struct Energy {
        double onHost = 0;
        std::vector<int> scalars; // which are to be added
    };

    struct Result {
        std::optional<DeviceVectors> forces;
        bool hasForces = false;
        std::optional<Energy> energy;
        std::map<std::string, double> derivatives; // that came with the energy, if they are wanted
    };

    // `saveForces` runs an update that leaves the latest evaluation's forces in a buffer.
    GroupResults(Integration &integration, bool wantsDerivatives,
                 std::function<void(const DeviceBuffer *)> saveForces)
        : integration(integration), wantsDerivatives(wantsDerivatives), saveForces(std::move(saveForces)) {}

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

private:
    using Requests = std::vector<GroupRequest>;

    bool mayPostpone(size_t count) const;
    Energy evaluatePostponed(const GroupRequest &request);
    void receive(std::vector<Energy> &energies);
    void evaluateInParts(const Requests &expected);
    double evaluate(const GroupRequest &request);

    Integration &integration;
    const bool wantsDerivatives;
    const std::function<void(const DeviceBuffer *)> saveForces;
    std::map<unsigned, Result> results;
    std::map<size_t, Requests> sequels; // by the place of the first request for an energy
    Requests *openSequel = nullptr;
    int nextScalar = FIRST_SCALAR_OF_PARTS;
};

} // namespace fastnb
