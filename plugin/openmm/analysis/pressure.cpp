#include "openmm/analysis/pressure.h"

#include "openmm/bridge/core.h"
#include "openmm/dispatch/context_record.h"

#include <openmm/Integrator.h>
#include <openmm/internal/NonbondedForceImpl.h>

using OpenMM::ContextImpl;
using OpenMM::Vec3;

namespace fastnb {
namespace {

// A MolecularState and the arrays that it points to.
struct Snapshot {
    Snapshot(ContextImpl &context, const ContextRecord &record) {
        prepareAnalysis(context, record);
        context.getPositions(positions);
        context.getVelocities(velocities);
        Vec3 vectors[3];
        context.getPeriodicBoxVectors(vectors[0], vectors[1], vectors[2]);
        state = {toBox(vectors),          record.particleCount, int(context.getMolecules().size()),
                 record.molecules.data(), record.masses.data(), coordinates(positions),
                 coordinates(velocities)};
    }

    std::vector<Vec3> positions, velocities;
    MolecularState state = {};
};

[[noreturn]] void refuse(const RecordedForce &force, const std::string &reason) {
    throw Error(FASTNB_UNSUPPORTED,
                "the pressure tensor can't account for the force '" + force.name + "': " + reason);
}

void checkActsWithinMolecules(const RecordedForce &force, const MolecularState &state) {
    const Reach &reach = force.reach;
    if (!reach.objection.empty())
        refuse(force, reach.objection);
    for (size_t first = 0; first < reach.doubtfulAtoms.size(); first += reach.atomsInTerm)
        if (pressure_check_term(&state, &reach.doubtfulAtoms[first], int(reach.atomsInTerm),
                                reach.isPeriodic) != STATUS_OK)
            refuse(force, status_message());
}

// Checks the other forces on the way.
std::vector<const Dispatcher *> findNonbonded(ContextImpl &context, const ContextRecord &record, int groups,
                                              const MolecularState &state) {
    std::vector<const Dispatcher *> dispatchers;
    for (const RecordedForce &force : record.forces) {
        if ((force.presentGroups() & groups) == 0)
            continue;
        if (dynamic_cast<OpenMM::NonbondedForceImpl *>(&force.impl) != nullptr)
            dispatchers.push_back(&findAnalyzer(context, force));
        else
            checkActsWithinMolecules(force, state);
    }
    return dispatchers;
}

} // namespace

void computePressureTensor(OpenMM::Context &context, double pressure[3][3]) {
    ContextImpl &impl = implOf(context);
    const auto record = recordOf(impl);
    if (!record->isComplete)
        throw Error(FASTNB_UNSUPPORTED,
                    "the Context has no pressure tensor, as the plugin was not installed on the " +
                        impl.getPlatform().getName() + " platform when it was made");
    if (!record->isPeriodic)
        throw Error(FASTNB_INVALID, "the pressure tensor needs a periodic System");
    const Snapshot snapshot(impl, *record);
    const int groups = context.getIntegrator().getIntegrationForceGroups();

    double virial[3][3] = {};
    std::vector<Vec3> forces(snapshot.positions.size());
    for (const Dispatcher *const dispatcher : findNonbonded(impl, *record, groups, snapshot.state)) {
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
