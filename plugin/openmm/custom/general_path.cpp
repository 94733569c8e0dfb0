#include "openmm/custom/general_path.h"

#include "openmm/custom/running_force.h"
#include "openmm/gpu/force_info.h"

#include <openmm/NonbondedForce.h>

#include <map>
#include <sstream>

using OpenMM::ComputeContext;
using OpenMM::ContextImpl;
using OpenMM::CustomNonbondedForce;
using OpenMM::OpenMMException;

namespace fastnb {
namespace {

// What a model reads of a force and an update does not change, as text to compare.
std::string fixedPartOf(const CustomNonbondedForce &force) {
    std::ostringstream text;
    text << std::hexfloat << force.getEnergyFunction() << ';' << force.getNonbondedMethod() << ';'
         << force.getCutoffDistance() << ';' << force.getUseSwitchingFunction()
         << force.getSwitchingDistance() << ';' << force.getUseLongRangeCorrection()
         << force.getNumEnergyParameterDerivatives();
    for (int i = 0; i < force.getNumPerParticleParameters(); i++)
        text << ';' << force.getPerParticleParameterName(i);
    for (int i = 0; i < force.getNumGlobalParameters(); i++)
        text << ';' << force.getGlobalParameterName(i);
    for (int i = 0; i < force.getNumComputedValues(); i++) {
        std::string name, expression;
        force.getComputedValueParameters(i, name, expression);
        text << ';' << name << '=' << expression;
    }
    return text.str();
}

bool hasDirectSpace(const OpenMM::System &system) {
    for (int i = 0; i < system.getNumForces(); i++)
        if (const auto *const nonbonded = dynamic_cast<const OpenMM::NonbondedForce *>(&system.getForce(i)))
            if (nonbonded->getIncludeDirectSpace())
                return true;
    return false;
}

// Until it has an interaction with a cutoff, OpenMM does not wrap molecules. One is enough, and a force with
// interaction groups registers none on stock either.
void registerCutoff(ComputeContext &compute, const GeneralRequest &request) {
    const CustomNonbondedForce &force = request.force;
    if (force.getNonbondedMethod() == CustomNonbondedForce::NoCutoff || force.getNumInteractionGroups() > 0 ||
        hasDirectSpace(request.context.getSystem()) || compute.getNonbondedUtilities().getUseCutoff())
        return;
    for (ComputeContext *const each : compute.getAllContexts())
        each->getNonbondedUtilities().addInteraction(true, force.usesPeriodicBoundaryConditions(), false,
                                                     force.getCutoffDistance(), {}, "", force.getForceGroup(),
                                                     request.stockListInUse, true);
}

// Particles with the same parameters have the same class.
std::vector<int> parameterClassesOf(const CustomNonbondedForce &force) {
    std::map<std::string, int> known; // by the values' bytes, since a NaN has no order
    std::vector<int> classes(force.getNumParticles());
    std::vector<double> values;
    for (size_t i = 0; i < classes.size(); i++) {
        force.getParticleParameters(int(i), values);
        const std::string bytes(reinterpret_cast<const char *>(values.data()),
                                values.size() * sizeof(double));
        classes[i] = known.try_emplace(bytes, int(known.size())).first->second;
    }
    return classes;
}

CustomSetting settingFor(const GeneralRequest &request) {
    const CustomNonbondedForce &force = request.force;
    const unsigned habits = habitsOf(request.context);
    CustomSetting setting = {{request.context, force.usesPeriodicBoundaryConditions(),
                              request.stockListInUse || (habits & USES_STOCK_ORDER) != 0,
                              (habits & MOVES_POSITIONS) != 0},
                             force.getForceGroup(),
                             std::make_shared<Topology>(force),
                             periodicityOfTables(force),
                             {}};
    for (int i = 0; i < force.getNumEnergyParameterDerivatives(); i++)
        setting.derivativeNames.push_back(force.getEnergyParameterDerivativeName(i));
    return setting;
}

class GpuGeneralKernel final : public GeneralKernel {
public:
    explicit GpuGeneralKernel(const GeneralRequest &request)
        : setting(settingFor(request)), fixedPart(fixedPartOf(request.force)),
          particleCount(request.force.getNumParticles()) {
        ComputeContext &compute = gpuPlatformsOf(request.context)[0].compute;
        for (const std::string &name : setting.derivativeNames)
            compute.addEnergyParameterDerivative(name);
        registerCutoff(compute, request);
        restrictSwaps(compute, setting.topology);
        keepClassesApart(compute, parameterClassesOf(request.force));
        keepThermostatsApart(compute, request.context.getIntegrator());
    }

    void activate(const CustomNonbondedForce &force) override {
        running = std::make_unique<RunningForce>(setting, force);
    }

    bool fuseWith(FastKernel &kernel) override { return running->fuseWith(kernel); }

    double evaluate(bool forces, bool energy) override { return running->evaluate(forces, energy); }

    void update(const CustomNonbondedForce &force, int firstParticle, int lastParticle) override {
        if (force.getNumParticles() != particleCount)
            throw OpenMMException("updateParametersInContext: The number of particles has changed");
        if (running->update(force, firstParticle, lastParticle))
            return;
        if (fixedPartOf(force) != fixedPart)
            throw Error(FASTNB_INVALID,
                        "updateParametersInContext: a table's size or range has changed, and so "
                        "has more of the force than its parameters; reinitialize the Context");
        FastKernel *const fused = running->fusedKernel();
        activate(force);
        if (fused != nullptr)
            fuseWith(*fused);
    }

    bool canScanStates() const override { return running->hasMembers(); }
    std::vector<double> energyDifferences(const StateTable &states) override {
        return running->energyDifferences(states);
    }
    ForceAnalysis analyze() override { return running->analyze(); }

    std::string describe() const override {
        if (running->isIdle())
            return "it is zero for every pair, and costs nothing until an update changes that";
        const std::string subject = "code generated from its expression runs ";
        if (running->hasMembers())
            return subject + "on the surroundings of " + std::to_string(running->memberCount()) +
                   " particles";
        if (running->fusedKernel() == nullptr && running->meetsAllPairs())
            return subject + "over all pairs";
        return subject + (running->fusedKernel() != nullptr ? "in the NonbondedForce's pass"
                                                            : "on a pair list of its own");
    }

private:
    const CustomSetting setting;
    const std::string fixedPart;
    const int particleCount;
    std::unique_ptr<RunningForce> running;
};

std::optional<std::string> refusal(ContextImpl & /*context*/, const CustomNonbondedForce &force) {
    if (force.getNonbondedMethod() != CustomNonbondedForce::NoCutoff && !(force.getCutoffDistance() > 0))
        return "its cutoff is not positive";
    try {
        const InteractionGroups groups(force);
        CustomModel(force, periodicityOfTables(force), groups, 1).code.checkLimits();
        return std::nullopt;
    } catch (const Error &error) {
        return error.cause();
    } catch (const std::exception &error) {
        return error.what();
    }
}

std::unique_ptr<GeneralKernel> createKernel(const GeneralRequest &request) {
    return std::make_unique<GpuGeneralKernel>(request);
}

} // namespace

const GeneralPath gpuGeneralPath = {refusal, createKernel};

} // namespace fastnb
