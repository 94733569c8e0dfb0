#include "openmm/custom/running_force.h"

#include "openmm/bridge/force_model.h"
#include "openmm/gpu/gpu_kernel.h"

#include <algorithm>
#include <numeric>

using OpenMM::CustomNonbondedForce;

namespace fastnb {

RunningForce::RunningForce(const CustomSetting &setting, const CustomNonbondedForce &force)
    : setting(setting), runtime(setting.request, 1U << setting.forceGroup),
      model(force, setting.tablesArePeriodic, setting.topology->groups,
            runtime->compute().getThreadPool().getNumThreads(), !runtime->compute().getUseDoublePrecision()),
      particleCount(force.getNumParticles()), members(chooseMembers()),
      globals(model.expression.globals.size()) {
    // The numbers decide which code is compiled.
    model.setParticles(force, 0, particleCount - 1, [](int, const double *, bool) {});
    if (!adaptCode())
        createOnDevices();
}

RunningForce::~RunningForce() {
    try {
        runtime->waitForWorkers();
    } catch (const OpenMM::OpenMMException &) { // of an evaluation that has already failed
    }
}

// OpenMM reads derivatives from the first device alone, and only a walk of members stays there.
std::vector<int> RunningForce::chooseMembers() const {
    std::vector<int> chosen = setting.topology->groups.members(model.expression.cutoff != 0);
    if (chosen.empty() && !setting.derivativeNames.empty() && runtime->devices().size() > 1) {
        chosen.resize(particleCount);
        std::iota(chosen.begin(), chosen.end(), 0);
    }
    return chosen;
}

void RunningForce::createOnDevices() {
    const std::vector<std::string> &all = runtime->compute().getEnergyParamDerivNames();
    std::vector<int> columns(setting.derivativeNames.size());
    for (size_t i = 0; i < columns.size(); i++)
        columns[i] = int(std::find(all.begin(), all.end(), setting.derivativeNames[i]) - all.begin());
    const ExclusionLists exclusions(*setting.topology, particleCount);
    CustomSpec spec = {};
    spec.source = model.code.source.c_str();
    spec.parameter_count = int(model.code.parameters.routine.results.size());
    spec.value_count = model.code.valueCount;
    spec.global_count = int(model.code.globals.routine.results.size());
    spec.derivative_count = int(columns.size());
    spec.derivative_columns = columns.data();
    spec.cutoff = model.expression.cutoff;
    spec.exclusion_starts = exclusions.starts.data();
    spec.exclusions = exclusions.partners.data();
    spec.members = members.data();
    spec.member_count = int(members.size());
    forces = std::make_unique<Forces>(runtime->devices());
    forces->create(custom_create, &spec);
    sendTables();
    model.repeatParticles(sinkToDevices());
    if (fused != nullptr)
        fuseWith(*fused);
}

// Says whether it replaced the code. The devices then lack the globals.
bool RunningForce::adaptCode() {
    if (!model.needsWrittenOrder())
        return false;
    model.takeWrittenOrder();
    createOnDevices();
    return true;
}

void RunningForce::sendTables() {
    const std::vector<double> &entries = model.tables.entries();
    for (size_t i = 0; i < runtime->devices().size(); i++)
        runtime->devices()[i]->call(custom_set_tables, (*forces)[i], entries.data(), entries.size());
    globalsAreStale = true;
}

CustomModel::ParticleSink RunningForce::sinkToDevices() {
    return [this](int particle, const double *parameters, bool isInert) {
        for (CustomPairs *const each : *forces)
            custom_set_particle(each, particle, parameters, isInert);
    };
}

void RunningForce::sendGlobals() {
    runtime->waitForWorkers();
    for (size_t i = 0; i < globals.size(); i++) {
        const double value = setting.request.context.getParameter(model.expression.globals[i]);
        globalsAreStale = globalsAreStale || value != globals[i];
        globals[i] = value;
    }
    if (!globalsAreStale)
        return;
    std::vector<double> values = model.deviceGlobals(globals);
    if (adaptCode())
        values = model.deviceGlobals(globals);
    for (CustomPairs *const each : *forces)
        custom_set_globals(each, values.data());
    globalsAreStale = false;
}

bool RunningForce::fuseWith(FastKernel &kernel) {
    runtime->waitForWorkers();
    bool isFused = false;
    for (size_t i = 0; i < runtime->devices().size(); i++)
        runtime->devices()[i]->call(custom_fuse, (*forces)[i], nonbondedOf(kernel, i), &isFused);
    fused = isFused ? &kernel : nullptr;
    return isFused;
}

double RunningForce::volume() const {
    const Box box = runtime->box();
    return box_volume(&box);
}

double RunningForce::correctionAt(const std::vector<double> &values) {
    return model.correction ? model.correction->energy(values) / volume() : 0;
}

double RunningForce::evaluate(bool wantsForces, bool wantsEnergy) {
    sendGlobals();
    runtime.select(wantsForces, wantsEnergy, !hasMembers(),
                   [&](size_t device) { check(custom_select((*forces)[device])); });
    if (model.correction && (wantsForces || wantsEnergy))
        for (size_t i = 0; i < setting.derivativeNames.size(); i++)
            runtime->compute().getEnergyParamDerivWorkspace()[setting.derivativeNames[i]] +=
                model.correction->derivative(i, globals) / volume();
    return wantsEnergy ? correctionAt(globals) : 0;
}

bool RunningForce::update(const CustomNonbondedForce &force, int firstParticle, int lastParticle) {
    runtime->waitForWorkers();
    const bool wasIdle = isIdle();
    const CustomModel::TableChange change = model.updateTables(force);
    if (change == CustomModel::TableChange::None) {
        model.setParticles(force, firstParticle, lastParticle, sinkToDevices());
    } else if (change == CustomModel::TableChange::Values) {
        sendTables();
        model.setParticles(force, 0, particleCount - 1, sinkToDevices());
    }
    adaptCode();
    if (wasIdle && !isIdle() && fused != nullptr)
        fuseWith(*fused);
    return change != CustomModel::TableChange::Shape;
}

std::vector<double> RunningForce::energyDifferences(const StateTable &states) {
    sendGlobals();
    // The present state comes first, so that it is summed as the others are.
    std::vector<std::vector<double>> rows(states.count + 1, globals);
    for (size_t column = 0; column < states.names.size(); column++)
        for (size_t i = 0; i < globals.size(); i++)
            if (model.expression.globals[i] == states.names[column])
                for (size_t state = 0; state < states.count; state++)
                    rows[state + 1][i] = states.values[state * states.names.size() + column];
    std::vector<double> differences(states.count);
    if (std::all_of(rows.begin(), rows.end(), [&](const std::vector<double> &row) { return row == globals; }))
        return differences;

    const auto tabulate = [&] {
        std::vector<double> table;
        for (const std::vector<double> &row : rows) {
            const std::vector<double> values = model.deviceGlobals(row);
            table.insert(table.end(), values.begin(), values.end());
        }
        return table;
    };
    std::vector<double> table = tabulate(), energies(rows.size());
    if (adaptCode()) {
        table = tabulate();
        analyze(); // since a scan must follow an evaluation of its own code
    }
    runtime->devices()[0]->call(custom_state_energies, (*forces)[0], table.data(), int(rows.size()),
                                energies.data());
    for (size_t i = 0; i < rows.size(); i++)
        energies[i] += correctionAt(rows[i]);
    for (size_t state = 0; state < states.count; state++)
        differences[state] = energies[state + 1] - energies[0];
    return differences;
}

ForceAnalysis RunningForce::analyze() {
    sendGlobals();
    const Box box = runtime->box();
    Analysis analysis = {};
    auto ownForces = runtime->analyze([&](GpuDevice &device, double *results) {
        device.call(custom_analyze, (*forces)[0], device.openmmBuffers(), &box, results, &analysis);
    });
    // It goes as one over the volume.
    const double correction = correctionAt(globals);
    analysis.lennard_jones += correction;
    for (int axis = 0; axis < 3; axis++)
        analysis.virial[axis][axis] += correction;
    return toForceAnalysis(analysis, std::move(ownForces));
}

} // namespace fastnb
