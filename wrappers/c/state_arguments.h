// The arguments with which C names a table of states.
#pragma once

#include "guard.h"

#include <vector>

namespace fastnb {

inline void checkCount(int count, const char *name) {
    if (count < 0)
        throw Error(FASTNB_INVALID,
                    std::string("the argument '") + name + "' is negative: " + std::to_string(count));
}

// Checks them all, and returns the names.
inline std::vector<std::string> readStateArguments(int nameCount, const char *const *names, int stateCount,
                                                   const double *values, const double *energies) {
    checkCount(nameCount, "name_count");
    checkCount(stateCount, "state_count");
    if (nameCount > 0)
        required(names, "names");
    if (stateCount > 0)
        required(energies, "energies");
    if (nameCount > 0 && stateCount > 0)
        required(values, "values");
    std::vector<std::string> texts;
    for (int i = 0; i < nameCount; i++) {
        if (names[i] == nullptr)
            throw Error(FASTNB_INVALID, "name " + std::to_string(i) + " of 'names' is NULL");
        texts.emplace_back(names[i]);
    }
    return texts;
}

} // namespace fastnb
