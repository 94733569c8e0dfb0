// Which of a Context's pair forces run on this engine. It makes no kernel.
#pragma once

#include "openmm/dispatch/pair_forces.h"
#include "openmm/takeover/settings.h"

#include <map>

namespace fastnb {

class Choice {
public:
    // For these forces, which OpenMM has checked. Of the Context's others, only a FastNonbondedForce counts
    // as running on this engine.
    Choice(const PairForces &pairForces, Settings settings, const std::vector<const OpenMM::Force *> &forces);

    // A Custom force that is taken has the general route here.
    const Assignment &of(const OpenMM::Force &force) const { return assignments.at(&force); }
    bool has(const OpenMM::Force &force) const { return assignments.count(&force) > 0; }
    bool takesStockForces() const;
    bool hasFastForce() const;
    bool isStockListInUse() const;

    // Leaves to OpenMM all that it can compute.
    void standAside(const std::string &reason, const std::string &advice = "");

private:
    void standAsideIfSlower(bool anySize);
    void followStepPath();
    std::optional<std::string> findStockListUser() const;

    OpenMM::ContextImpl &context;
    std::map<const OpenMM::Force *, Assignment> assignments;
};

bool isFast(const OpenMM::Force &force);

} // namespace fastnb
