// Who computes a pair force in a Context, and why.
#pragma once

#include <string>

namespace fastnb {

enum class Route {
    Stock,    // OpenMM's kernel
    Own,      // a NonbondedForce on this engine
    Absorbed, // a Custom force, as part of such a force's Lennard-Jones terms
    General,  // a Custom force on this engine, with an evaluator generated from its expression
};

struct Assignment {
    Route route = Route::Stock;
    std::string reason;
    std::string advice; // what the user could change to gain more; may be empty
};

} // namespace fastnb
