#include "openmm/analysis/pressure.h"

#include "openmm/analysis/other_forces.h"
#include "openmm/dispatch/dispatch.h"

#include <openmm/Integrator.h>
#include <openmm/System.h>
#include <openmm/internal/ForceImpl.h>

using OpenMM::ContextImpl;
using OpenMM::NonbondedForce;
using OpenMM::Vec3;

namespace fastnb {
namespace {

// A MolecularState and the arrays that it points to.
struct Snapshot {
    explicit Snapshot(ContextImpl &context) {
        prepareAnalysis(context);
        context.getPositions(positions);
        context.getVelocities(velocities);
        Vec3 vectors[3];
        context.getPeriodicBoxVectors(vectors[0], vectors[1], vectors[2]);

        const std::vector<std::vector<int>> &members = context.getMolecules();
        molecules.resize(positions.size());
        masses.resize(positions.size());
        for (size_t molecule = 0; molecule < members.size(); molecule++)
            for (const int atom : members[molecule]) {
                molecules[atom] = int(molecule);
                masses[atom] = context.getSystem().getParticleMass(atom);
            }
        state = {toBox(vectors), int(positions.size()),  int(members.size()),    molecules.data(),
                 masses.data(),  coordinates(positions), coordinates(velocities)};
    }

    std::vector<int> molecules;
    std::vector<double> masses;
    std::vector<Vec3> positions, velocities;
    MolecularState state = {};
};

// Checks the other forces on the way.
std::vector<const Dispatcher *> findNonbonded(ContextImpl &context, int groups, const MolecularState &state) {
    std::vector<const Dispatcher *> dispatchers;
    for (const OpenMM::ForceImpl *const impl : context.getForceImpls()) {
        const OpenMM::Force &force = impl->getOwner();
        const auto *const nonbonded = dynamic_cast<const NonbondedForce *>(&force);
        const bool acts = (forceGroupsOf(force) & groups) != 0;
        if (acts && nonbonded != nullptr)
            dispatchers.push_back(&findAnalyzer(context, *nonbonded));
        else if (acts)
            checkActsWithinMolecules(force, state);
    }
    return dispatchers;
}

} // namespace

void computePressureTensor(OpenMM::Context &context, double pressure[3][3]) {
    ContextImpl &impl = implOf(context);
    if (!context.getSystem().usesPeriodicBoundaryConditions())
        throw Error(FASTNB_INVALID, "the pressure tensor needs a periodic System");
    const Snapshot snapshot(impl);
    const int groups = context.getIntegrator().getIntegrationForceGroups();

    double virial[3][3] = {};
    std::vector<Vec3> forces(snapshot.positions.size());
    for (const Dispatcher *const dispatcher : findNonbonded(impl, groups, snapshot.state)) {
        const ForceAnalysis analysis = dispatcher->analyze(groups);
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                virial[row][column] += analysis.virial[row][column];
        for (size_t i = 0; i < forces.size(); i++)
            forces[i] += analysis.forces[i];
    }
    check(pressure_tensor(&snapshot.state, virial, coordinates(forces), pressure));
}

} // namespace fastnb
