#include "openmm/step/interpreter.h"

#include "openmm/step/group_results.h"
#include "openmm/step/script/device_routines.h"

extern "C" {
#include "step/globals.h"
}

#include <openmm/common/IntegrationUtilities.h>
#include <openmm/reference/SimTKOpenMMUtilities.h>

using OpenMM::ContextImpl;
using OpenMM::CustomIntegrator;
using OpenMM::CustomIntegratorUtilities;
using OpenMM::IntegrateCustomStepKernel;
using OpenMM::SimTKOpenMMUtilities;
using OpenMM::Vec3;

namespace fastnb {
namespace {

bool holds(CustomIntegratorUtilities::Comparison comparison, double left, double right) {
    switch (comparison) {
    case CustomIntegratorUtilities::EQUAL:
        return left == right;
    case CustomIntegratorUtilities::LESS_THAN:
        return left < right;
    case CustomIntegratorUtilities::GREATER_THAN:
        return left > right;
    case CustomIntegratorUtilities::NOT_EQUAL:
        return left != right;
    case CustomIntegratorUtilities::LESS_THAN_OR_EQUAL:
        return left <= right;
    default:
        return left >= right;
    }
}

struct LoadedUpdate {
    LoadedUpdate(Integration &integration, WrittenUpdate given, int variableCount = 0,
                 bool placesSites = false)
        : written(std::move(given)),
          program(integration,
                  {WrittenUpdate::FUNCTION, written.text.c_str(), 1 + int(written.values.size()),
                   written.draws, written.readsForces, written.changesVelocities, written.sums,
                   written.solves, variableCount},
                  placesSites) {}

    const WrittenUpdate written;
    Integration::Program program;
};

WrittenUpdate emptyUpdate(const Graph &graph, bool readsForces) {
    WrittenUpdate update = UpdateWriter(graph).finish();
    update.readsForces = readsForces;
    return update;
}

class Interpreter : public IntegrateCustomStepKernel {
public:
    Interpreter(std::shared_ptr<Integration> given, const CustomIntegrator &integrator)
        : IntegrateCustomStepKernel(Name(), given->device.context.getPlatform()),
          integration(std::move(given)), device(integration->device),
          script(device.context, integrator, integration->hasLooseSites(), device.config()->precision),
          tables(device, config_precise(device.config()), script.vocabulary.tables.entries().size()),
          globals(device), forceSaver(*integration, emptyUpdate(script.vocabulary.graph, true)),
          cmMotionRemover(*integration, emptyUpdate(script.vocabulary.graph, false)),
          results(*integration, script.vocabulary.derivativeNames, forceSaver.program) {
        globals.create(globals_create, script.vocabulary.slotCount());
        if (device_info(device.config()->context)->has_fp64)
            deviceRoutines = writeDeviceRoutines(script);
        results.leavesEnergies = !deviceRoutines.empty();
        for (size_t i = 0; i < script.instructions.size(); i++)
            if (script.instructions[i].kind == Instruction::Kind::Update) {
                updates.try_emplace(i, *integration, std::move(script.instructions[i].update),
                                    integrator.getNumPerDofVariables(), script.instructions[i].placesSites);
                updates.at(i).program.followsOrders = script.instructions[i].isOnDevice;
            }
        loadKineticEnergy(integrator); // to refuse it while OpenMM's kernel can still take over
    }

    std::string describe() const {
        return std::string(deviceRoutines.empty() ? "" : "its energies and sums stay on the device, and ") +
               "generated kernels, " + std::to_string(updates.size()) + " in all, move the atoms";
    }

    void initialize(const OpenMM::System &system, const CustomIntegrator &integrator) override {
        integration->initialize(integrator.getRandomNumberSeed());
        atomCount = system.getNumParticles();
        variables.emplace(device, atomCount * integrator.getNumPerDofVariables());
        SimTKOpenMMUtilities::setRandomNumberSeed(integrator.getRandomNumberSeed());
    }

    void execute(ContextImpl &context, CustomIntegrator &integrator, bool &forcesAreValid) override {
        readSettings(context, integrator);
        // Another integrator of a CompoundIntegrator may have been at work.
        forcesAreValid = forcesAreValid && progressAfterStep == progress();
        for (size_t next = 0; next < script.instructions.size();)
            next = perform(next, context, integrator, forcesAreValid);
        takeScalars();
        if (integration->isCMMotionDue())
            run(cmMotionRemover, {}, Forces::None);
        writeParameters(context);
        integration->endStep(integrator.getStepSize());
        forcesAreValid = forcesAreValid && !device.compute().getAtomsWereReordered();
        progressAfterStep = progress();
    }

    // OpenMM has just evaluated the forces, if the expression needs them. It then calls them valid, which
    // ours are not.
    double computeKineticEnergy(ContextImpl &context, CustomIntegrator &integrator,
                                bool &forcesAreValid) override {
        forcesAreValid = false;
        if (integration->evaluations.isComparing())
            return 0;
        readSettings(context, integrator);
        run(*kinetic, valuesOf(kineticValues),
            kinetic->written.readsForces ? Forces::InOpenMMBuffer : Forces::None);
        return kinetic->program.sum();
    }

    void getGlobalVariables(ContextImpl & /*context*/, std::vector<double> &values) const override {
        device.call(globals_fetch, globals.get(), nullptr);
        values.assign(onHost() + FIRST_GLOBAL_VARIABLE, onHost() + script.vocabulary.firstParameter);
    }

    void setGlobalVariables(ContextImpl & /*context*/, const std::vector<double> &values) override {
        for (size_t i = 0; i < values.size(); i++)
            globals_set(globals.get(), FIRST_GLOBAL_VARIABLE + int(i), values[i]);
    }

    void getPerDofVariable(ContextImpl & /*context*/, int variable,
                           std::vector<Vec3> &values) const override {
        values = variables->download(variable * atomCount, atomCount);
    }

    void setPerDofVariable(ContextImpl & /*context*/, int variable,
                           const std::vector<Vec3> &values) override {
        if (values.size() != atomCount)
            throw Error(FASTNB_INVALID, "a per-DOF variable has " + std::to_string(values.size()) +
                                            " values for " + std::to_string(atomCount) + " particles");
        variables->upload(variable * atomCount, values);
    }

private:
    std::pair<long long, long long> progress() const {
        return {integration->evaluations.count(), integration->steps()};
    }

    void loadKineticEnergy(const CustomIntegrator &integrator) {
        kinetic.emplace(*integration, script.writeKineticEnergy(integrator.getKineticEnergyExpression()));
        kineticValues.setExpressions(script.vocabulary.graph, kinetic->written.values);
    }

    const double *onHost() const { return globals_on_host(globals.get()); }

    void takeScalars(uint32_t scalars = ~0U) {
        if (results.leavesEnergies)
            device.call(globals_take_scalars, globals.get(), scalars);
    }

    static GlobalRoutine routineOf(const Instruction &instruction, size_t place) {
        return {int(place), int(instruction.inputs.size()), instruction.inputs.data()};
    }

    void setGlobal(int slot, double value, CustomIntegrator &integrator) {
        globals_set(globals.get(), slot, value);
        if (slot != STEP_SIZE)
            return;
        integrator.setStepSize(value);
        const DeviceSelector selector(device.compute());
        device.compute().getIntegrationUtilities().setNextStepSize(value);
    }

    void readSettings(ContextImpl &context, CustomIntegrator &integrator) {
        if (!integratedGroups) { // OpenMM reads these at the first use, and never again
            script.vocabulary.rereadTables(integrator);
            if (const std::vector<double> &entries = script.vocabulary.tables.entries(); !entries.empty())
                device.call(upload_reals, &tables.buffer, device.config()->stream, 0, entries.size(),
                            entries.data());
            loadKineticEnergy(integrator);
            if (!deviceRoutines.empty())
                device.call(globals_attach, globals.get(), device.stepper(), deviceRoutines.c_str(),
                            &tables.buffer);
            integratedGroups = integrator.getIntegrationForceGroups();
        }
        setGlobal(STEP_SIZE, integrator.getStepSize(), integrator);
        tolerance = integrator.getConstraintTolerance();
        int slot = script.vocabulary.firstParameter;
        for (const std::string &name : script.vocabulary.parameterNames)
            globals_set(globals.get(), slot++, context.getParameter(name));
    }

    void writeParameters(ContextImpl &context) const {
        if (!script.setsParameters)
            return;
        const double *value = onHost() + script.vocabulary.firstParameter;
        for (const std::string &name : script.vocabulary.parameterNames)
            if (const double wanted = *value++; wanted != context.getParameter(name))
                context.setParameter(name, wanted);
    }

    // On the host.
    std::vector<double> valuesOf(const Instruction &instruction) const {
        if (const GlobalRoutine reader = routineOf(instruction, 0); results.leavesEnergies)
            device.call(globals_fetch, globals.get(), &reader);
        return instruction.expressions.evaluate({onHost(), nullptr, nullptr, nullptr},
                                                script.vocabulary.tables.entries().data());
    }

    void run(LoadedUpdate &update, std::vector<double> values, Forces forces,
             const DeviceBuffer *kept = nullptr, const DeviceBuffer *otherKept = nullptr) {
        values.insert(values.begin(), tolerance);
        update.program.run(values.data(), forces, {kept, otherKept, &variables->buffer, &tables.buffer});
    }

    // Gives the host's stand-ins for them, which never change and so are not sent again.
    std::vector<double> fillValuesOnDevice(size_t place) {
        const Instruction &instruction = script.instructions[place];
        const GlobalRoutine routine = routineOf(instruction, place);
        std::vector<double> values(1 + instruction.roots.size());
        values[0] = tolerance;
        device.call(globals_fill, globals.get(), &routine,
                    update_values(updates.at(place).program.prepare(values.data())));
        return std::vector<double>(instruction.roots.size());
    }

    void runUpdate(size_t place, Forces forces, const DeviceBuffer *kept, CustomIntegrator &integrator) {
        const Instruction &instruction = script.instructions[place];
        std::vector<double> values =
            instruction.isOnDevice ? fillValuesOnDevice(place) : valuesOf(instruction);
        if (instruction.target >= 0)
            takeScalars(1U << SCALAR_OF_UPDATE);
        run(updates.at(place), std::move(values), forces, kept,
            instruction.otherNeeds ? &results.of(groupsOf(*instruction.otherNeeds)).forces->buffer : nullptr);
        if (results.leavesEnergies && script.vocabulary.isVariable(instruction.target))
            setToSum(instruction.target, {0, {SCALAR_OF_UPDATE}});
        else if (instruction.target >= 0)
            setGlobal(instruction.target, updates.at(place).program.sum(), integrator);
    }

    void setToSum(int slot, const GroupResults::Sum &sum) {
        globals_set(globals.get(), slot, sum.onHost);
        for (const int scalar : sum.scalars)
            device.call(globals_add_scalar, globals.get(), slot, scalar);
    }

    unsigned groupsOf(const Needs &needs) const {
        return needs.group < 0 ? unsigned(*integratedGroups) : 1U << needs.group;
    }

    // As GroupResults::supply.
    bool meet(size_t place, const Needs &needs, ContextImpl &context, bool &areValid) {
        if (!areValid)
            results.forget();
        const GroupRequest request = {groupsOf(needs), needs.forces, needs.energy};
        if (!results.has(request)) {
            writeParameters(context);
            takeScalars();
        }
        areValid = false; // in case it throws
        const bool areLatest = results.supply(place, request, needs.both);
        areValid = true;
        return areLatest;
    }

    // Evaluates what is not known, and says where an update finds the forces.
    std::pair<Forces, const DeviceBuffer *> supply(size_t place, ContextImpl &context, bool &areValid) {
        const Needs &needs = script.instructions[place].needs;
        if (!needs.forces && !needs.energy)
            return {Forces::None, nullptr};
        if (const std::optional<Needs> &other = script.instructions[place].otherNeeds;
            other && meet(place, *other, context, areValid))
            results.saveForces(groupsOf(*other));
        const bool areLatest = meet(place, needs, context, areValid);
        const GroupResults::Result &result = results.of(groupsOf(needs));
        for (size_t i = 0; needs.energy && i < result.totals->size(); i++)
            setToSum(i == 0 ? ENERGY : script.vocabulary.firstDerivative + int(i) - 1, (*result.totals)[i]);
        if (!needs.forces)
            return {Forces::None, nullptr};
        return {areLatest ? Forces::Latest : Forces::Kept, &result.forces->buffer};
    }

    // Every global expression draws both numbers, as in OpenMM, so that a barostat gets the same ones after
    // them.
    void drawGlobals() {
        integration->device.holdGenerator(true);
        globals_set(globals.get(), GLOBAL_UNIFORM,
                    SimTKOpenMMUtilities::getUniformlyDistributedRandomNumber());
        globals_set(globals.get(), GLOBAL_GAUSSIAN,
                    SimTKOpenMMUtilities::getNormallyDistributedRandomNumber());
    }

    // A barostat's energy queries clear the flag, though a rejected trial leaves the kept forces right. A
    // Force that we don't know may clear it for a reason.
    void updateState(ContextImpl &context, bool &forcesAreValid) {
        const bool wereValid = forcesAreValid;
        const long long reorders = device.reorders();
        const bool hasChanged = context.updateContextState();
        integration->evaluations.expectUpdate(false); // as it would be in a built-in integrator's step
        const bool mayKeep =
            forcesAreValid || (device.fusion().knows_all_work && device.reorders() == reorders);
        forcesAreValid = wereValid && !hasChanged && mayKeep;
    }

    // Gives the next one's place.
    size_t perform(size_t place, ContextImpl &context, CustomIntegrator &integrator, bool &forcesAreValid) {
        const Instruction &instruction = script.instructions[place];
        const auto [forces, kept] = supply(place, context, forcesAreValid);
        forcesAreValid = forcesAreValid && !instruction.invalidatesForces;
        switch (instruction.kind) {
        case Instruction::Kind::Update:
            runUpdate(place, forces, kept, integrator);
            break;
        case Instruction::Kind::Global:
            drawGlobals();
            if (const GlobalRoutine routine = routineOf(instruction, place); instruction.isOnDevice)
                device.call(globals_compute, globals.get(), &routine, instruction.target);
            else
                setGlobal(instruction.target, valuesOf(instruction)[0], integrator);
            break;
        case Instruction::Kind::UpdateState:
            writeParameters(context);
            takeScalars((1U << SCALAR_OF_GROUPS_APART) - 1); // only our own evaluations change the others
            updateState(context, forcesAreValid);
            break;
        case Instruction::Kind::Condition:
            drawGlobals();
            if (const std::vector<double> sides = valuesOf(instruction);
                holds(instruction.comparison, sides[0], sides[1]))
                break;
            [[fallthrough]];
        case Instruction::Kind::Jump:
            return instruction.jump;
        }
        return place + 1;
    }

    const std::shared_ptr<Integration> integration;
    StepDevice &device;
    Script script;
    DeviceArray tables;
    OnDevice<Globals, globals_destroy> globals;
    std::string deviceRoutines; // empty if the host computes all
    size_t atomCount = 0;
    double tolerance = 0;
    std::optional<DeviceVectors> variables;
    std::map<size_t, LoadedUpdate> updates;   // by the place of their instruction
    LoadedUpdate forceSaver, cmMotionRemover; // which do nothing else
    GroupResults results;
    std::optional<LoadedUpdate> kinetic;
    Instruction kineticValues{Instruction::Kind::Update};
    std::optional<int> integratedGroups;
    std::pair<long long, long long> progressAfterStep = {-1, -1};
};

class CustomKernel : public IntegrateCustomStepKernel {
public:
    explicit CustomKernel(std::shared_ptr<Integration> given)
        : IntegrateCustomStepKernel(Name(), given->device.context.getPlatform()),
          integration(std::move(given)) {}

    void initialize(const OpenMM::System &system, const CustomIntegrator &integrator) override {
        integration->device.assignments[&integrator] = choose(integrator);
        if (!chosen)
            chosen = integration->device.createStock<IntegrateCustomStepKernel>();
        chosen->initialize(system, integrator);
    }

    void execute(ContextImpl &context, CustomIntegrator &integrator, bool &forcesAreValid) override {
        chosen->execute(context, integrator, forcesAreValid);
    }
    double computeKineticEnergy(ContextImpl &context, CustomIntegrator &integrator,
                                bool &forcesAreValid) override {
        return chosen->computeKineticEnergy(context, integrator, forcesAreValid);
    }
    void getGlobalVariables(ContextImpl &context, std::vector<double> &values) const override {
        chosen->getGlobalVariables(context, values);
    }
    void setGlobalVariables(ContextImpl &context, const std::vector<double> &values) override {
        chosen->setGlobalVariables(context, values);
    }
    void getPerDofVariable(ContextImpl &context, int variable, std::vector<Vec3> &values) const override {
        chosen->getPerDofVariable(context, variable, values);
    }
    void setPerDofVariable(ContextImpl &context, int variable, const std::vector<Vec3> &values) override {
        chosen->setPerDofVariable(context, variable, values);
    }

private:
    // What is wrong with an integrator, OpenMM's kernel reports in its own time.
    Assignment choose(const CustomIntegrator &integrator) try {
        auto own = std::make_unique<Interpreter>(integration, integrator);
        const std::string description = own->describe();
        chosen = std::move(own);
        if (typeid(integrator) == typeid(CustomIntegrator)) // a subclass in C++ could do anything in a step
            integration->device.countOwnIntegrator();
        return {Route::Own, description, ""};
    } catch (const Error &error) {
        return {Route::Stock, error.cause(), ""};
    } catch (const std::exception &error) {
        return {Route::Stock, error.what(), ""};
    }

    const std::shared_ptr<Integration> integration;
    std::unique_ptr<IntegrateCustomStepKernel> chosen;
};

} // namespace

OpenMM::KernelImpl *createCustomKernel(const std::shared_ptr<Integration> &integration) {
    return new CustomKernel(integration);
}

} // namespace fastnb
