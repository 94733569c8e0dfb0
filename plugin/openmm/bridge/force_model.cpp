#include "openmm/bridge/force_model.h"

#include "openmm/bridge/correction_update.h"
#include "openmm/force/additions.h"

#include <algorithm>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

// OpenMM lets a force declare a name twice.
std::vector<std::string> distinctGlobalNames(const NonbondedForce &force) {
    std::vector<std::string> names;
    for (int i = 0; i < force.getNumGlobalParameters(); i++)
        if (std::count(names.begin(), names.end(), force.getGlobalParameterName(i)) == 0)
            names.push_back(force.getGlobalParameterName(i));
    return names;
}

void describeMesh(const std::string &prefix, const MeshPlan &plan, Record &record) {
    record.texts[prefix + ".method"] = plan.split.kind == SPLIT_PROLATE ? "Prolate" : "BSpline";
    record.numbers[prefix + ".order"] = plan.order;
    record.numbers[prefix + ".x"] = plan.size[0];
    record.numbers[prefix + ".y"] = plan.size[1];
    record.numbers[prefix + ".z"] = plan.size[2];
}

} // namespace

ForceAnalysis toForceAnalysis(const Analysis &analysis, std::vector<OpenMM::Vec3> forces) {
    ForceAnalysis result = {analysis.coulomb, analysis.lennard_jones, {}, std::move(forces)};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            result.virial[row][column] = analysis.virial[row][column];
    return result;
}

Request toRequest(const OpenMM::Vec3 box[3], bool forces, bool energy, TermSelection selection) {
    return {toBox(box), forces, energy, selection.direct, selection.reciprocal, selection.couplingGroups};
}

ForceModel::ForceModel(const OpenMM::System &system, const NonbondedForce &force, StockHabits habits)
    : system(system), globalNames(distinctGlobalNames(force)), globalSources(globalNames.size()),
      globalValues(globalNames.size()), changeReader(globalNames), revision(additionsOf(force).revision) {
    SpecReader reader(globalNames);
    ModelSpec spec = reader.readAll(system, force);
    spec.largest_fft_factor = habits.largestFftFactor;
    spec.ljpme_uses_switch = habits.ljpmeUsesSwitch;
    if (habits.onlyBSpline)
        spec.mesh_method = MESH_BSPLINE;
    Owned<Model, model_destroy> made;
    create(made, model_create, &spec);
    model = std::move(made);
}

void ForceModel::update(const NonbondedForce &force, int firstParticle, int lastParticle,
                        OpenMM::ThreadPool *pool) {
    const uint64_t latest = additionsOf(force).revision;
    ModelSpec spec = model->spec;
    const UpdateScope scope =
        changeReader.readChanges(force, {firstParticle, lastParticle + 1}, latest != revision, pool, spec);
    checkCorrectionUpdate(force, *model);
    const double earlierCorrection = model_correction_times_volume(model.get());
    check(model_update(model.get(), &spec, &scope));
    updateCorrection(system, force, earlierCorrection, *model);
    revision = latest;
}

void ForceModel::readGlobals(const OpenMM::ContextImpl &context) {
    for (size_t i = 0; i < globalNames.size(); i++) {
        // The Context has no parameters yet when it initializes its forces.
        if (globalSources[i] == nullptr)
            globalSources[i] = &context.getParameters().at(globalNames[i]);
        globalValues[i] = *globalSources[i];
    }
    check(model_set_globals(model.get(), globalValues.data()));
}

std::vector<double> ForceModel::expandStates(const StateTable &states) const {
    const size_t width = globalNames.size(), given = states.names.size();
    std::vector<double> values(states.count * width);
    bool hasChange = false;
    for (size_t global = 0; global < width; global++) {
        const size_t column =
            std::find(states.names.begin(), states.names.end(), globalNames[global]) - states.names.begin();
        for (size_t state = 0; state < states.count; state++) {
            const double value =
                column < given ? states.values[state * given + column] : model->globals[global];
            values[state * width + global] = value;
            hasChange = hasChange || value != model->globals[global];
        }
    }
    return hasChange ? values : std::vector<double>();
}

std::vector<std::string> ForceModel::derivativeNames() const {
    const Alchemy &alchemy = model->spec.alchemy;
    std::vector<std::string> names(alchemy.derivative_count);
    for (size_t i = 0; i < names.size(); i++)
        names[i] = globalNames[alchemy.derivatives[i]];
    return names;
}

void ForceModel::addDerivatives(const double *values, std::map<std::string, double> &sums) const {
    const Alchemy &alchemy = model->spec.alchemy;
    for (int i = 0; i < alchemy.derivative_count; i++)
        sums[globalNames[alchemy.derivatives[i]]] += values[i];
}

void ForceModel::getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    if (model->spec.method < METHOD_PME)
        throw Error(FASTNB_INVALID, "getPMEParametersInContext: this Context is not using PME or LJPME");
    alpha = model->stock_coulomb.alpha;
    nx = model->stock_coulomb.size[0];
    ny = model->stock_coulomb.size[1];
    nz = model->stock_coulomb.size[2];
}

void ForceModel::getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    if (model->spec.method != METHOD_LJPME)
        throw Error(FASTNB_INVALID, "getLJPMEParametersInContext: this Context is not using LJPME");
    alpha = model->dispersion.split.alpha;
    nx = model->dispersion.size[0];
    ny = model->dispersion.size[1];
    nz = model->dispersion.size[2];
}

void ForceModel::describe(Record &record) const {
    if (model->spec.method >= METHOD_PME)
        describeMesh("mesh", model->coulomb, record);
    if (model->spec.method == METHOD_LJPME)
        describeMesh("dispersion_mesh", model->dispersion, record);
}

} // namespace fastnb
