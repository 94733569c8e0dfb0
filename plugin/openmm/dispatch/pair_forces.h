// The dispatchers of one Context.
#pragma once

#include "openmm/dispatch/custom_dispatch.h"
#include "openmm/dispatch/dispatch.h"
#include "openmm/dispatch/twin.h"

namespace fastnb {

class PairForces : public std::enable_shared_from_this<PairForces> {
public:
    PairForces(const Adapter &adapter, OpenMM::ContextImpl &context) : adapter(adapter), context(context) {}
    PairForces(const PairForces &) = delete;
    PairForces &operator=(const PairForces &) = delete;
    virtual ~PairForces() = default;

    // Null if the Context has no dispatcher.
    static PairForces *find(const OpenMM::ContextImpl &context);

    // OpenMM has checked this force, and its dispatcher has joined the lists. It gets its kernel now, or when
    // the last one has joined.
    virtual void admit(const OpenMM::Force &force) = 0;

    std::unique_ptr<FastKernel> createFast(const OpenMM::NonbondedForce &force) const;
    // Lets each force on the general route share a NonbondedForce's pass, where it can.
    void fuse() const;
    // Of those that OpenMM has no part in just now.
    int ownCount() const;

    const Adapter &adapter;
    OpenMM::ContextImpl &context;
    std::vector<Dispatcher *> nonbonded;
    std::vector<CustomDispatcher *> customs;
    bool stockListInUse = false; // by a force or an integrator that OpenMM computes
    std::unique_ptr<Twin> twin;  // where enable() has left a pair force to OpenMM
};

// Neither of these reads a force. The first gives null where the platform has no such dispatchers.
const CustomDispatcher *findCustomDispatcher(const OpenMM::ContextImpl &context, const OpenMM::Force *force);
bool buildsStockList(OpenMM::ContextImpl &context);

} // namespace fastnb
