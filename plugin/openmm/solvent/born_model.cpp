#include "openmm/solvent/born_model.h"

#include "openmm/bridge/core.h"

#include <algorithm>
#include <tuple>

using OpenMM::CustomGBForce;
using OpenMM::GBSAOBCForce;

namespace fastnb {
namespace {

// The constants of a GBSAOBCForce, which is the model OBC2.
constexpr double OBC_OFFSET = 0.009, OBC_ALPHA = 1, OBC_BETA = 0.8, OBC_GAMMA = 4.85, PROBE_RADIUS = 0.14;

struct SquareTable {
    int size = 0;
    std::vector<double> values;
};

SquareTable readSquareTable(const CustomGBForce &force, int index) {
    const auto *const function =
        dynamic_cast<const OpenMM::Discrete2DFunction *>(&force.getTabulatedFunction(index));
    SquareTable table;
    int otherSize = -1;
    if (function != nullptr)
        function->getFunctionParameters(table.size, otherSize, table.values);
    if (table.size != otherSize)
        throw Error(FASTNB_UNSUPPORTED, "a table of its necks is not a square Discrete2DFunction");
    return table;
}

} // namespace

BornModel::BornModel(const GBSAOBCForce &force) : atoms(force.getNumParticles()) {
    form.constants.solute = COULOMB_CONSTANT / force.getSoluteDielectric();
    form.constants.solvent = COULOMB_CONSTANT / force.getSolventDielectric();
    form.constants.shift =
        force.getNonbondedMethod() == GBSAOBCForce::NoCutoff ? 0 : 1 / force.getCutoffDistance();
    form.constants.offset = OBC_OFFSET;
    form.constants.counts_whole_shells = true;
    form.surface = {4 * M_PI * force.getSurfaceAreaEnergy(), PROBE_RADIUS, OBC_OFFSET};
    update(force);
    checkRadii();
}

BornModel::BornModel(const CustomGBForce &force)
    : form(recognizeBornForm(force)), atoms(force.getNumParticles()) {
    if (form.peakTable >= 0)
        form.constants.neck_types = readSquareTable(force, form.peakTable).size;
    update(force);
    checkRadii();
}

// With a negative Born radius, the kernels always give NaN, and stock's nearly always.
void BornModel::checkRadii() const {
    if (!std::all_of(atoms.begin(), atoms.end(), [](const SolventAtom &atom) { return atom.radius > 0; }))
        throw Error(FASTNB_UNSUPPORTED, "a particle's radius, less the offset, is not positive");
}

void BornModel::checkCount(int count) const {
    if (size_t(count) != atoms.size())
        throw OpenMM::OpenMMException("updateParametersInContext: The number of particles has changed");
}

void BornModel::update(const GBSAOBCForce &force) {
    checkCount(force.getNumParticles());
    for (size_t i = 0; i < atoms.size(); i++) {
        double charge = 0, outer = 0, scale = 0;
        force.getParticleParameters(int(i), charge, outer, scale);
        const double radius = outer - OBC_OFFSET;
        atoms[i] = {
            charge, radius, scale * radius, OBC_ALPHA, OBC_BETA, OBC_GAMMA, form.surface.factorFor(radius),
            0};
    }
}

std::vector<Neck> BornModel::readNecks(const CustomGBForce &force) const {
    if (form.peakTable < 0)
        return {};
    const SquareTable peaks = readSquareTable(force, form.peakTable),
                      heights = readSquareTable(force, form.heightTable);
    if (peaks.size != form.constants.neck_types || heights.size != peaks.size)
        throw Error(FASTNB_UNSUPPORTED,
                    "a table of its necks has another size than before, or than the other");
    std::vector<Neck> read(peaks.values.size());
    for (size_t i = 0; i < read.size(); i++)
        read[i] = {peaks.values[i], form.neckScale * heights.values[i]};
    return read;
}

SolventAtom BornModel::atomOf(const std::vector<double> &parameters) const {
    const double radius = form.radius.in(parameters), type = std::floor(form.neckType.in(parameters) + 0.5);
    // OpenMM's platforms disagree on what lies outside a table.
    if (form.peakTable >= 0 && !(type >= 0 && type < form.constants.neck_types))
        throw Error(FASTNB_UNSUPPORTED, "a particle's index lies outside the tables of the necks");
    return {form.charge.in(parameters),       radius,
            form.scaledRadius.in(parameters), form.alpha.in(parameters),
            form.beta.in(parameters),         form.gamma.in(parameters),
            form.surface.factorFor(radius),   int(type)};
}

// A failure leaves the model as it was.
void BornModel::update(const CustomGBForce &force) {
    checkCount(force.getNumParticles());
    std::vector<SolventAtom> read(atoms.size());
    std::vector<double> parameters;
    for (size_t i = 0; i < read.size(); i++) {
        force.getParticleParameters(int(i), parameters);
        if (parameters.size() < size_t(force.getNumPerParticleParameters()))
            throw Error(FASTNB_INVALID, "particle " + std::to_string(i) + " has too few parameters");
        read[i] = atomOf(parameters);
    }
    necks = readNecks(force);
    atoms = std::move(read);
}

Solvent BornModel::solvent() const {
    Solvent whole = form.constants;
    whole.atoms = atoms.data();
    whole.necks = necks.data();
    return whole;
}

bool BornModel::areAlike(int first, int second) const {
    const auto valuesOf = [](const SolventAtom &atom) {
        return std::tie(atom.charge, atom.radius, atom.scaled_radius, atom.alpha, atom.beta, atom.gamma,
                        atom.neck_type);
    };
    return valuesOf(atoms[first]) == valuesOf(atoms[second]);
}

} // namespace fastnb
