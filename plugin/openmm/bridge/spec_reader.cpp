#include "openmm/bridge/spec_reader.h"

#include "openmm/compat/nonbonded_lists.h"
#include "openmm/force/additions.h"

#include <algorithm>
#include <cstddef>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

static_assert(int(NonbondedForce::LJPME) == int(METHOD_LJPME));
static_assert(int(FastNonbondedForce::BSpline) == int(MESH_BSPLINE) &&
              int(FastNonbondedForce::Prolate) == int(MESH_PROLATE));

static_assert(int(FastNonbondedForce::Geometric) == int(MIXING_GEOMETRIC) &&
              int(FastNonbondedForce::PairTable) == int(MIXING_TABLE));
static_assert(int(FastNonbondedForce::PotentialShift) == int(MODIFIER_POTENTIAL_SHIFT) &&
              int(FastNonbondedForce::PotentialSwitch) == int(MODIFIER_POTENTIAL_SWITCH) &&
              int(FastNonbondedForce::CharmmForceSwitch) == int(MODIFIER_CHARMM_FORCE_SWITCH) &&
              int(FastNonbondedForce::GromacsForceSwitch) == int(MODIFIER_GROMACS_FORCE_SWITCH));

// A FastNonbondedForce that is not in the System is a private copy of a stock force.
bool standsForStockForce(const OpenMM::System &system, const NonbondedForce &force) {
    for (int i = 0; i < system.getNumForces(); i++)
        if (&system.getForce(i) == &force)
            return dynamic_cast<const FastNonbondedForce *>(&force) == nullptr;
    return true;
}

ModelSpec readSettings(const OpenMM::System &system, const NonbondedForce &force) {
    ModelSpec spec = {};
    spec.method = Method(force.getNonbondedMethod());
    spec.mesh_method = MeshMethod(additionsOf(force).meshMethod);
    spec.cutoff = force.getCutoffDistance();
    spec.switch_distance = force.getSwitchingDistance();
    spec.solvent_dielectric = force.getReactionFieldDielectric();
    spec.tolerance = force.getEwaldErrorTolerance();
    spec.takes_any_value = standsForStockForce(system, force);
    spec.use_switch = force.getUseSwitchingFunction();
    spec.use_dispersion_correction = force.getUseDispersionCorrection();
    spec.periodic_exceptions = force.getExceptionsUsePeriodicBoundaryConditions();
    const int reciprocalGroup = force.getReciprocalSpaceForceGroup();
    spec.split_is_visible =
        !force.getIncludeDirectSpace() || (reciprocalGroup >= 0 && reciprocalGroup != force.getForceGroup());

    MeshRequest &coulomb = spec.coulomb_request;
    force.getPMEParameters(coulomb.alpha, coulomb.size[0], coulomb.size[1], coulomb.size[2]);
    MeshRequest &dispersion = spec.dispersion_request;
    force.getLJPMEParameters(dispersion.alpha, dispersion.size[0], dispersion.size[1], dispersion.size[2]);

    OpenMM::Vec3 vectors[3];
    system.getDefaultPeriodicBoxVectors(vectors[0], vectors[1], vectors[2]);
    spec.default_box = toBox(vectors);
    return spec;
}

// The model copies what it keeps, so the spec can point into the force.
void attachLists(const NonbondedForce &force, ModelSpec &spec) {
    static_assert(sizeof(Parameters) == sizeof(ParticleRow) &&
                  offsetof(Parameters, sigma) == offsetof(ParticleRow, sigma) &&
                  offsetof(Parameters, epsilon) == offsetof(ParticleRow, epsilon));
    static_assert(sizeof(Exception) == sizeof(ExceptionRow) &&
                  offsetof(Exception, parameters) == offsetof(ExceptionRow, chargeProduct));
    spec.particle_count = force.getNumParticles();
    spec.particles = reinterpret_cast<const Parameters *>(particleRowsOf(force));
    spec.exception_count = force.getNumExceptions();
    spec.exceptions = reinterpret_cast<const Exception *>(exceptionRowsOf(force));
}

void readEndStates(const std::map<int, LennardJones> &given, std::vector<EndState> &states) {
    states.clear();
    for (const auto &[target, state] : given)
        states.push_back({target, state.sigma, state.epsilon});
}

IndexList listOf(const std::vector<int> &indices) {
    return {indices.data(), int(indices.size())};
}

} // namespace

SpecReader::SpecReader(const std::vector<std::string> &globalNames) : globalDefaults(globalNames.size()) {
    for (size_t i = 0; i < globalNames.size(); i++)
        globalIndices[globalNames[i]] = int(i);
}

int SpecReader::findGlobal(const std::string &name, const std::string &user) const {
    const auto found = globalIndices.find(name);
    if (found == globalIndices.end())
        throw Error(FASTNB_INVALID, user + " uses the global parameter '" + name +
                                        "', which the force did not have when this Context was made");
    return found->second;
}

void SpecReader::numberOffsets(const std::vector<OffsetEntry> &entries, std::vector<Offset> &offsets) const {
    const std::string user = "an offset";
    offsets.clear();
    for (const OffsetEntry &entry : entries)
        offsets.push_back(
            {findGlobal(entry.parameter, user), entry.target, {entry.charge, entry.sigma, entry.epsilon}});
}

void SpecReader::readGlobals(const NonbondedForce &force, ModelSpec &spec) {
    for (int i = 0; i < force.getNumGlobalParameters(); i++) {
        const auto found = globalIndices.find(force.getGlobalParameterName(i));
        if (found != globalIndices.end())
            globalDefaults[found->second] = force.getGlobalParameterDefaultValue(i);
    }
    numberOffsets(particleOffsetsOf(force), particleOffsets);
    numberOffsets(exceptionOffsetsOf(force), exceptionOffsets);
    spec.global_count = int(globalDefaults.size());
    spec.global_defaults = globalDefaults.data();
    spec.particle_offset_count = int(particleOffsets.size());
    spec.particle_offsets = particleOffsets.data();
    spec.exception_offset_count = int(exceptionOffsets.size());
    spec.exception_offsets = exceptionOffsets.data();
}

PairAdditions SpecReader::readPairAdditions(const NonbondedForce &force) {
    const Additions &added = additionsOf(force);
    const size_t count = added.typeCount;
    types = added.types;
    types.resize(count > 0 ? force.getNumParticles() : 0);
    table.resize(count * count);
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b <= a; b++)
            table[a * count + b] = table[b * count + a] = added.pairs[triangleSize(a) + b];
    return {Mixing(added.mixingRule),
            added.typeCount,
            types.data(),
            table.data(),
            Modifier(added.ljModifier),
            added.ljCutoff,
            added.relativeDielectric,
            added.fullReactionField};
}

Alchemy SpecReader::readAlchemy(const NonbondedForce &force) {
    const Additions &added = additionsOf(force);
    subsets = added.subsets;
    subsets.resize(added.couplings.empty() ? 0 : force.getNumParticles());
    couplings.clear();
    for (const NamedCoupling &named : added.couplings) {
        Coupling coupling = {{named.subset1, named.subset2},
                             SoftCoreKind(named.function),
                             named.isReversed,
                             named.isCorrected,
                             named.group,
                             {},
                             {}};
        for (int knob = 0; knob < KNOB_COUNT; knob++) {
            const std::string &name = named.globals[knob];
            coupling.globals[knob] =
                name.empty() ? NO_GLOBAL : findGlobal(name, "coupling " + std::to_string(couplings.size()));
            coupling.constants[knob] = named.constants[knob];
        }
        couplings.push_back(coupling);
    }
    readEndStates(added.particleEndStates, particleEnds);
    readEndStates(added.exceptionEndStates, exceptionEnds);
    derivatives.clear();
    for (const std::string &name : added.derivatives)
        derivatives.push_back(findGlobal(name, "a derivative"));
    return {subsets.empty() ? nullptr : subsets.data(),
            int(couplings.size()),
            int(particleEnds.size()),
            int(exceptionEnds.size()),
            int(derivatives.size()),
            couplings.data(),
            particleEnds.data(),
            exceptionEnds.data(),
            derivatives.data()};
}

ModelSpec SpecReader::readAll(const OpenMM::System &system, const NonbondedForce &force) {
    ModelSpec spec = readSettings(system, force);
    attachLists(force, spec);
    readGlobals(force, spec);
    spec.additions = readPairAdditions(force);
    spec.alchemy = readAlchemy(force);
    return spec;
}

UpdateScope SpecReader::readChanges(const NonbondedForce &force, Range suspects, bool withAdditions,
                                    OpenMM::ThreadPool *pool, ModelSpec &spec) {
    const ModelSpec current = spec;
    attachLists(force, spec);
    if (spec.takes_any_value)
        spec.exception_count = countExceptionsInUpdate(force, current.exception_count);
    readGlobals(force, spec);
    if (withAdditions) {
        spec.additions = readPairAdditions(force);
        spec.alchemy = readAlchemy(force);
    }
    if (spec.particle_count != current.particle_count || spec.exception_count != current.exception_count)
        return {}; // for the model to refuse

    changed = findDifferences(spec, current, suspects, pool);
    return {listOf(changed.particles), listOf(changed.exceptions), withAdditions};
}

} // namespace fastnb
