// OpenMM's generator on a GPU has a state for each thread, and a place in its buffer of numbers. It lets
// nobody seed it twice.
#pragma once

#include <openmm/common/IntegrationUtilities.h>

namespace fastnb {

// Never made. A subclass may name the protected members.
struct StockGenerator : OpenMM::IntegrationUtilities {
    // Four words an element.
    static OpenMM::ComputeArray &statesIn(IntegrationUtilities &utilities) {
        return utilities.*&StockGenerator::randomSeed;
    }

    // Of the next number. At the buffer's end, the next draw fills it anew.
    static int &placeIn(IntegrationUtilities &utilities) { return utilities.*&StockGenerator::randomPos; }
};

} // namespace fastnb
