#include "openmm/analysis/pressure.h"

#include "openmm/bridge/core.h"
#include "openmm/dispatch/context_record.h"
#include "openmm/dispatch/pair_forces.h"

#include <openmm/Integrator.h>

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

// Adds up the virial and the forces of all that acts between molecules.
class Sum {
public:
    Sum(const MolecularState &state, int groups) : state(state), groups(groups), forces(state.atom_count) {}

    // The twin stands in for the forces of which it has copies.
    void addForcesOf(ContextImpl &context, Twin *twin) {
        const auto record = recordOf(context);
        bool needsTwin = false;
        for (const RecordedForce &force : record->forces) {
            if ((force.presentGroups() & groups) == 0)
                continue;
            if (twin != nullptr && twin->hasCopyOf(force.address))
                needsTwin = true;
            else if (force.isNonbonded())
                add(findAnalyzer(context, force).analyze(groups));
            else if (force.custom == nullptr || force.custom->assignment().route == Route::Stock)
                checkActsWithinMolecules(force, state);
            else if (force.custom->general() != nullptr) // an absorbed one is in its NonbondedForce's
                add(force.custom->general()->analyze());
        }
        if (needsTwin)
            addForcesOf(twin->follow(), nullptr);
    }

    void toPressure(double pressure[3][3]) {
        check(pressure_tensor(&state, virial, coordinates(forces), pressure));
    }

private:
    void add(const ForceAnalysis &analysis) {
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                virial[row][column] += analysis.virial[row][column];
        for (size_t i = 0; i < forces.size(); i++)
            forces[i] += analysis.forces[i];
    }

    const MolecularState &state;
    const int groups;
    double virial[3][3] = {};
    std::vector<Vec3> forces;
};

} // namespace

void computePressureTensor(OpenMM::Context &context, double pressure[3][3]) {
    ContextImpl &impl = implOf(context);
    const auto record = recordOf(impl);
    if (!record->isComplete)
        throw Error(FASTNB_UNSUPPORTED, "the Context has no pressure tensor, as " + absenceOfPlugin(impl));
    if (!record->isPeriodic)
        throw Error(FASTNB_INVALID, "the pressure tensor needs a periodic System");
    const Snapshot snapshot(impl, *record);
    Sum sum(snapshot.state, context.getIntegrator().getIntegrationForceGroups());
    const PairForces *const pairForces = PairForces::find(impl);
    sum.addForcesOf(impl, pairForces == nullptr ? nullptr : pairForces->twin.get());
    sum.toPressure(pressure);
}

} // namespace fastnb
