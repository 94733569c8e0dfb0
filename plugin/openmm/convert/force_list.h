// Takes forces out of a System without deleting them.
#pragma once

#include <openmm/System.h>

#include <list>
#include <memory>
#include <vector>

namespace fastnb {

// A force that leaves a System. It lives on until releaseAbsorbed, since a variable or an earlier Context may
// refer to it.
struct RetiredForce {
    const OpenMM::System *system;
    OpenMM::Force *force;
    std::unique_ptr<OpenMM::Force> owner; // of that force, once it has left
};

// One for each force of a System; null for those that stay.
using Departures = std::vector<std::shared_ptr<RetiredForce>>;

// A change to the list of forces, prepared so that making it can't fail.
class ForceListChange {
public:
    // The forces that stay keep their order, and the added ones follow.
    ForceListChange(OpenMM::System &system, const Departures &departures,
                    std::vector<std::unique_ptr<OpenMM::Force>> added);

    void commit();

private:
    OpenMM::System &system;
    std::vector<std::unique_ptr<OpenMM::Force>> added;
    std::vector<OpenMM::Force *> forces;
    std::list<std::shared_ptr<RetiredForce>> retired;
};

// Deletes the forces that left the System at this address, which is not read.
void releaseAbsorbed(const OpenMM::System *system);

} // namespace fastnb
