// OpenMM has one generator on the host for the whole process. Every checkpoint carries it, and loading one
// resets it.
#pragma once

#include <openmm/reference/SimTKOpenMMUtilities.h>

#include <cstdint>
#include <cstring>
#include <sstream>
#include <string>

namespace fastnb {

inline std::string hostGeneratorState() {
    std::ostringstream stream;
    OpenMM::SimTKOpenMMUtilities::createCheckpoint(stream);
    return stream.str();
}

// The state starts with the seed, and with whether a number has been drawn. After that the seed is not read
// again, so its word can hold a note. Returns what the word held.
inline std::uint32_t exchangeHostGeneratorNote(std::uint32_t note) {
    using OpenMM::SimTKOpenMMUtilities;
    if (hostGeneratorState()[sizeof note] == 0)
        SimTKOpenMMUtilities::getUniformlyDistributedRandomNumber();
    const std::uint32_t earlier = SimTKOpenMMUtilities::getRandomNumberSeed();
    std::string state = hostGeneratorState();
    std::memcpy(state.data(), &note, sizeof note);
    std::istringstream stream(state);
    SimTKOpenMMUtilities::loadCheckpoint(stream);
    return earlier;
}

} // namespace fastnb
