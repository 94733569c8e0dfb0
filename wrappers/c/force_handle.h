// The FastNonbondedForce behind a C handle.
#pragma once

#include "guard.h"
#include "openmm/force/FastNonbondedForce.h"

#include <type_traits>

namespace fastnb {

template <class Handle, class T> using ConstLike = std::conditional_t<std::is_const_v<Handle>, const T, T>;

template <class Handle> ConstLike<Handle, FastNonbondedForce> &asFast(Handle *force) {
    auto &base = unwrap<ConstLike<Handle, OpenMM::NonbondedForce>>(force, "force");
    auto *const fast = dynamic_cast<ConstLike<Handle, FastNonbondedForce> *>(&base);
    if (fast == nullptr)
        throw Error(FASTNB_INVALID, "the force is not a FastNonbondedForce");
    return *fast;
}

} // namespace fastnb
