#include "openmm/convert/pairs/classes.h"

#include <cstdint>

namespace fastnb {
namespace {

constexpr int SAMPLED_PARTNERS = 8;

} // namespace

bool allClassPairs(int classCount, const std::function<bool(int, int)> &holds) {
    const bool isSampled = classCount > MAX_TABULATED_CLASSES;
    constexpr uint64_t SCATTER = 2654435761; // a prime
    uint64_t draws = 0;
    for (int first = 0; first < classCount; first++) {
        if (!holds(first, first))
            return false;
        for (int i = 0; i < (isSampled ? SAMPLED_PARTNERS : first); i++)
            if (!holds(first, isSampled ? static_cast<int>(++draws * SCATTER % classCount) : i))
                return false;
    }
    return true;
}

size_t testedPairCount(int classCount) {
    const auto count = static_cast<size_t>(classCount);
    return classCount > MAX_TABULATED_CLASSES ? count * (SAMPLED_PARTNERS + 1) : count * (count + 1) / 2;
}

} // namespace fastnb
