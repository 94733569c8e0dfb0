// A force's interaction groups, as classes of particles and a count for each pair of classes.
#pragma once

#include "openmm/expression/tables.h"

#include <openmm/CustomNonbondedForce.h>

namespace fastnb {

// The particles of a class are in the same sets. Without groups there is one class.
class InteractionGroups {
public:
    // Throws if an index is out of range, or the classes are too many.
    explicit InteractionGroups(const OpenMM::CustomNonbondedForce &force);

    bool exist() const { return !sides.empty(); }
    int classOf(int particle) const { return classes[particle]; }
    // How often a pair of these classes counts. Negative if the second is in a group's first set.
    double multiplicity(int first, int second) const { return counts.cells[first + classCount * second]; }
    const Table &multiplicities() const { return counts; }
    bool isInNoPair(int particle) const { return !isPaired[classes[particle]]; }

    // Few particles of which each pair has one, ascending; none if a pair list costs less than their walk.
    std::vector<int> members(bool hasCutoff) const;

private:
    using Classes = std::vector<int>;

    void count(const Classes &first, const Classes &second);

    std::vector<int> classes;
    int classCount = 1;
    std::vector<std::array<Classes, 2>> sides; // of each group
    Table counts;
    std::vector<bool> isPaired; // of each class
};

} // namespace fastnb
