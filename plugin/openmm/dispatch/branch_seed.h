// The noise of a replica that has loaded a checkpoint of another Context.
#pragma once

#include "openmm/dispatch/step_path.h"

#include <cstdint>
#include <random>

namespace fastnb {

// It depends on the loaded `state` and on the replica, and is never 0.
inline std::uint32_t branchSeed(const std::string &state, ReplicaIdentity replica) {
    std::seed_seq source = {std::uint32_t(std::hash<std::string>()(state)), std::uint32_t(replica.index),
                            replica.seed != 0 ? std::uint32_t(replica.seed) : std::random_device()()};
    return std::mt19937(source)() | 1U;
}

} // namespace fastnb
