// Gives a NonbondedForce another class at the same address, so that pointers to it stay valid.
#pragma once

#include <openmm/NonbondedForce.h>

#include <string>
#include <utility>

namespace fastnb {

// `construct(address, contents)` makes the Subclass there from an rvalue, and must not throw.
template <class Subclass, class Construct>
Subclass &rebuildAs(OpenMM::NonbondedForce &force, Construct construct) {
    static_assert(sizeof(Subclass) == sizeof(OpenMM::NonbondedForce));

    // A move copies only the name. Without one, nothing can throw while the object is gone.
    const std::string name = force.getName();
    force.setName("");
    OpenMM::NonbondedForce contents(std::move(force));
    force.~NonbondedForce(); // NOLINT(bugprone-use-after-move)
    Subclass *const rebuilt = construct(static_cast<void *>(&force), std::move(contents));
    rebuilt->setName(name);
    return *rebuilt;
}

} // namespace fastnb
