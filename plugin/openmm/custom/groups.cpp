#include "openmm/custom/groups.h"

#include "openmm/support/error.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace fastnb {
namespace {

constexpr int MAX_CLASSES = 2048;
// A member's walk costs as much as a pair list does for this many atoms. Short walks hide in a launch's
// latency.
constexpr size_t ATOMS_PER_MEMBER = 30, FREE_MEMBERS = 256;

} // namespace

InteractionGroups::InteractionGroups(const OpenMM::CustomNonbondedForce &force)
    : classes(force.getNumParticles()), sides(force.getNumInteractionGroups()) {
    // Each set splits the classes that it meets.
    std::vector<std::vector<int>> sets;
    int labelCount = 1;
    for (size_t group = 0; group < sides.size(); group++) {
        std::set<int> pair[2];
        force.getInteractionGroupParameters(int(group), pair[0], pair[1]);
        for (const std::set<int> &set : pair) {
            if (!set.empty() && (*set.begin() < 0 || *set.rbegin() >= force.getNumParticles()))
                throw Error(FASTNB_INVALID, "an interaction group has a particle that does not exist");
            std::map<int, int> labels;
            for (const int particle : sets.emplace_back(set.begin(), set.end()))
                classes[particle] =
                    labels.try_emplace(classes[particle], labelCount + labels.size()).first->second;
            labelCount += int(labels.size());
        }
    }
    std::map<int, int> numbers;
    for (int &label : classes)
        label = numbers.try_emplace(label, numbers.size()).first->second;
    classCount = std::max(int(numbers.size()), 1);
    if (classCount > MAX_CLASSES)
        throw Error(FASTNB_LIMIT, "its interaction groups divide the particles into more than " +
                                      std::to_string(MAX_CLASSES) + " classes");

    counts.shape.axes.assign(2, {classCount, 0, 0});
    counts.cells.assign(size_t(classCount) * classCount, !exist());
    isPaired.assign(classCount, !exist());
    for (size_t group = 0; group < sides.size(); group++) {
        for (size_t side = 0; side < 2; side++) {
            std::set<int> met;
            for (const int particle : sets[2 * group + side])
                met.insert(classes[particle]);
            sides[group][side].assign(met.begin(), met.end());
        }
        count(sides[group][0], sides[group][1]);
    }
}

void InteractionGroups::count(const Classes &first, const Classes &second) {
    const auto has = [](const Classes &set, int each) {
        return std::binary_search(set.begin(), set.end(), each);
    };
    for (const int a : first)
        for (const int b : second) {
            if (a > b && has(first, b) && has(second, a)) // met the other way round
                continue;
            const double total = std::fabs(multiplicity(a, b)) + 1;
            counts.cells[b + classCount * a] = -total;
            counts.cells[a + classCount * b] = total;
            isPaired[a] = isPaired[b] = true;
        }
}

std::vector<int> InteractionGroups::members(bool hasCutoff) const {
    if (!exist())
        return {};
    std::vector<size_t> outside(classCount); // a class's size, until it joins
    for (const int each : classes)
        outside[each]++;
    const auto cost = [&](const Classes &side) {
        size_t sum = 0;
        for (const int each : side)
            sum += outside[each];
        return sum;
    };
    // The largest of the smaller sides come first, since they may cover the others' pairs too.
    std::multimap<size_t, const std::array<Classes, 2> *, std::greater<>> groups;
    for (const auto &group : sides)
        groups.emplace(std::min(cost(group[0]), cost(group[1])), &group);
    for (const auto &[size, group] : groups)
        for (const int each : (*group)[cost((*group)[0]) <= cost((*group)[1]) ? 0 : 1])
            outside[each] = 0;

    std::vector<int> found;
    for (size_t particle = 0; particle < classes.size(); particle++)
        if (outside[classes[particle]] == 0)
            found.push_back(int(particle));
    if (found.empty()) // no pair counts, and one member's walk finds that soonest
        return {0};
    const bool pays =
        found.size() <= std::max(FREE_MEMBERS, classes.size() / (hasCutoff ? ATOMS_PER_MEMBER : 2));
    return pays ? found : std::vector<int>();
}

} // namespace fastnb
