#include "openmm/convert/alchemy/subsets.h"

#include "model/definition/alchemy.h"
#include "openmm/convert/pairs/classes.h"
#include "openmm/convert/symbolic/refusal.h"

#include <algorithm>
#include <set>

namespace fastnb {
namespace {

struct InteractionGroup {
    int force = 0;
    std::array<std::set<int>, 2> sides;
};

void splitBy(Subsets &subsets, const std::set<int> &side) {
    if (!side.empty() && (*side.begin() < 0 || *side.rbegin() >= static_cast<int>(subsets.of.size())))
        throw Refusal("an interaction group has a particle that the System lacks");
    Numbering<std::pair<int, bool>> parts;
    for (size_t i = 0; i < subsets.of.size(); i++)
        subsets.of[i] = parts({subsets.of[i], side.count(static_cast<int>(i)) > 0});
    subsets.count = parts.count();
    if (subsets.count > MODEL_MAX_SUBSETS)
        throw Refusal("the interaction groups make more than " + std::to_string(MODEL_MAX_SUBSETS) +
                      " subsets of the particles");
}

void moveLargestFirst(Subsets &subsets) {
    std::vector<int> sizes(subsets.count);
    for (const int subset : subsets.of)
        sizes[subset]++;
    const int largest = std::max_element(sizes.begin(), sizes.end()) - sizes.begin();
    for (int &subset : subsets.of)
        subset = subset == largest ? 0 : subset + (subset < largest ? 1 : 0);
}

// A pair counts once in a group, even if both its particles are on both sides.
std::set<std::pair<int, int>> pairsOf(const InteractionGroup &group, const Subsets &subsets) {
    std::array<std::set<int>, 2> sides;
    for (size_t side = 0; side < sides.size(); side++)
        for (const int particle : group.sides[side])
            sides[side].insert(subsets.of[particle]);
    std::set<std::pair<int, int>> pairs;
    for (const int first : sides[0])
        for (const int second : sides[1])
            pairs.insert(std::minmax(first, second));
    return pairs;
}

} // namespace

Subsets findSubsets(const std::vector<const OpenMM::CustomNonbondedForce *> &forces) {
    Subsets subsets{std::vector<int>(forces.front()->getNumParticles()), 1, {}};
    std::vector<InteractionGroup> groups;
    for (size_t force = 0; force < forces.size(); force++)
        for (int i = 0; i < forces[force]->getNumInteractionGroups(); i++) {
            InteractionGroup &group = groups.emplace_back();
            group.force = static_cast<int>(force);
            forces[force]->getInteractionGroupParameters(i, group.sides[0], group.sides[1]);
            for (const std::set<int> &side : group.sides)
                splitBy(subsets, side);
        }
    moveLargestFirst(subsets);
    for (const InteractionGroup &group : groups)
        for (const auto &pair : pairsOf(group, subsets))
            if (!subsets.covered.emplace(pair, group.force).second)
                throw Refusal("some pairs are in two interaction groups");
    return subsets;
}

} // namespace fastnb
