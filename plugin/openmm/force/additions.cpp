#include "openmm/force/additions.h"

#include "openmm/force/custom_terms.h"
#include "openmm/support/error.h"
#include "openmm/support/side_table.h"

#include <atomic>

namespace fastnb {
namespace {

// Never destroyed: a System with static storage may outlive it otherwise.
SideTable<Additions> &table() {
    static auto *const instance = new SideTable<Additions>;
    return *instance;
}

std::atomic<uint64_t> latestRevision;

} // namespace

const Additions &additionsOf(const OpenMM::NonbondedForce &force) {
    return table().read(&force);
}

Additions &editAdditions(FastNonbondedForce &force) {
    Additions &additions = table().edit(&force);
    additions.revision = ++latestRevision;
    return additions;
}

void eraseAdditions(const FastNonbondedForce &force) {
    table().erase(&force);
}

void checkChoice(const char *what, int value, int last) {
    if (value < 0 || value > last)
        throw Error(FASTNB_INVALID, std::string("unknown ") + what + " " + std::to_string(value));
}

void checkIndex(const char *what, int index, int count) {
    if (index < 0 || index >= count)
        throw Error(FASTNB_INVALID, std::string("there is no ") + what + " " + std::to_string(index) +
                                        ": the force has " + std::to_string(count) + " " + what + "s");
}

void checkAddedIndex(const char *what, int index, int count) {
    if (count == 0)
        throw Error(FASTNB_INVALID, std::string("there is no ") + what + " " + std::to_string(index) +
                                        ": the force has 0 " + what + "s; " + CUSTOM_TERMS_STAY +
                                        ", so read or change them there");
    checkIndex(what, index, count);
}

} // namespace fastnb
