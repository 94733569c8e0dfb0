#include "openmm/step/script/script.h"

#include <lepton/CustomFunction.h>
#include <lepton/Parser.h>
#include <openmm/System.h>
#include <openmm/internal/ContextImpl.h>

#include <algorithm>
#include <deque>
#include <memory>

using OpenMM::CustomIntegrator;
using OpenMM::CustomIntegratorUtilities;

namespace fastnb {
namespace {

using Kind = Instruction::Kind;

// The time to compile a kernel grows faster than its size, so an update ends once it is full. The total is
// that of the distinct kernels, each with what it has beside the generated code.
struct Plan {
    bool isGeneric;
    int fullUpdate, largestTotal;
};
constexpr int KERNEL_SIZE = 200;
// A long integrator mostly repeats itself, so that short and generic updates share a few kernels.
constexpr std::array<Plan, 2> PLANS = {{{false, 4000, 8000}, {true, 2000, 20000}}};

struct Computation {
    CustomIntegrator::ComputationType type = CustomIntegrator::BlockEnd;
    std::string variable;
    std::vector<Lepton::ParsedExpression> expressions;
    CustomIntegratorUtilities::Comparison comparison = CustomIntegratorUtilities::EQUAL;
    Needs needs;
    bool invalidatesForces = false;
};

std::vector<Computation> analyze(const OpenMM::ContextImpl &context, const CustomIntegrator &integrator,
                                 const Tables &tables) {
    std::deque<Lepton::PlaceholderFunction> placeholders;
    std::map<std::string, Lepton::CustomFunction *> functions;
    for (int i = 0; i < integrator.getNumTabulatedFunctions(); i++)
        functions[integrator.getTabulatedFunctionName(i)] =
            &placeholders.emplace_back(int(tables.shape(i).axes.size()));
    std::vector<std::vector<Lepton::ParsedExpression>> expressions;
    std::vector<CustomIntegratorUtilities::Comparison> comparisons;
    std::vector<int> blockEnds, groups;
    std::vector<bool> invalidates, forces, energy, both;
    CustomIntegratorUtilities::analyzeComputations(context, integrator, expressions, comparisons, blockEnds,
                                                   invalidates, forces, energy, both, groups, functions);
    std::vector<Computation> computations(integrator.getNumComputations());
    for (size_t i = 0; i < computations.size(); i++) {
        Computation &computation = computations[i];
        std::string text;
        integrator.getComputationStep(int(i), computation.type, computation.variable, text);
        computation.expressions = expressions[i];
        computation.comparison = comparisons[i];
        computation.invalidatesForces = invalidates[i];
        // Elsewhere, `f` can only be the name of a global variable.
        const bool needsForces = forces[i] && (computation.type == CustomIntegrator::ComputePerDof ||
                                               computation.type == CustomIntegrator::ComputeSum);
        if (needsForces || energy[i])
            computation.needs = {needsForces, energy[i], both[i], std::max(groups[i], -1)};
    }
    return computations;
}

class Compiler {
public:
    Compiler(Script &script, bool hasLooseSites, bool usesEnergies, Plan plan)
        : script(script), vocabulary(script.vocabulary), instructions(script.instructions),
          hasLooseSites(hasLooseSites), usesEnergies(usesEnergies), plan(plan) {}

    void add(const Computation &computation, bool constraintsFollow) {
        switch (computation.type) {
        case CustomIntegrator::ComputeGlobal:
            return setTarget(addForHost(Kind::Global, computation), computation);
        case CustomIntegrator::UpdateContextState: // it says itself whether the forces are still valid
            addForHost(Kind::UpdateState, computation).invalidatesForces = false;
            return;
        case CustomIntegrator::IfBlockStart:
        case CustomIntegrator::WhileBlockStart:
            addForHost(Kind::Condition, computation);
            blocks.emplace_back(instructions.size() - 1,
                                computation.type == CustomIntegrator::WhileBlockStart);
            return;
        case CustomIntegrator::BlockEnd:
            return endBlock();
        default:
            return addToUpdate(computation, constraintsFollow);
        }
    }

    void endUpdate() {
        if (awaitsConstraints)
            throw Error(FASTNB_UNSUPPORTED,
                        "it has an evaluation, a sum or a global computation between a change "
                        "of the positions and their constraints");
        if (!writer)
            return;
        Instruction &open = instructions.back();
        open.update = writer->finish();
        open.setExpressions(vocabulary.graph, open.update.values);
        writer.reset();
        // It keeps the forces for later updates, even if its own use of them has folded away.
        open.update.readsForces = open.needs.forces;
        if (kernels.insert(open.update.text).second)
            totalSize += KERNEL_SIZE + open.update.size;
    }

    bool isWithinLimit() const { return totalSize <= plan.largestTotal; }

private:
    Instruction &addForHost(Kind kind, const Computation &computation) {
        endUpdate();
        std::vector<NodeId> roots;
        roots.reserve(computation.expressions.size());
        for (const Lepton::ParsedExpression &expression : computation.expressions)
            roots.push_back(vocabulary.readGlobal(expression.getRootNode()));
        Instruction &instruction = instructions.emplace_back(kind, computation.needs);
        instruction.setExpressions(vocabulary.graph, std::move(roots));
        instruction.comparison = computation.comparison;
        instruction.invalidatesForces = computation.invalidatesForces;
        return instruction;
    }

    void setTarget(Instruction &instruction, const Computation &computation) {
        instruction.target = vocabulary.globalTarget(computation.variable);
        script.setsParameters = script.setsParameters || instruction.target >= vocabulary.firstParameter;
    }

    void endBlock() {
        endUpdate();
        const auto [start, isLoop] = blocks.back();
        blocks.pop_back();
        if (isLoop)
            instructions.emplace_back(Kind::Jump).jump = start;
        instructions[start].jump = instructions.size();
    }

    // Energies bring the forces of their groups along, so an update can read a second group's at no cost.
    bool isOfSecondGroup(const Needs &needs) const {
        const Instruction &open = instructions.back();
        return usesEnergies && needs.forces && !needs.energy && open.needs.forces &&
               needs.group != open.needs.group && (!open.otherNeeds || open.otherNeeds->group == needs.group);
    }

    // An update's evaluations come before it starts.
    bool canJoinUpdate(const Needs &needs) const {
        if (!writer || (writer->size() >= plan.fullUpdate && !awaitsConstraints))
            return false;
        if (!needs.forces && !needs.energy)
            return true;
        const Instruction &open = instructions.back();
        return !open.invalidatesForces && (!(open.needs.forces || open.needs.energy) ||
                                           open.needs.group == needs.group || isOfSecondGroup(needs));
    }

    void addToUpdate(const Computation &computation, bool constraintsFollow) {
        const Needs &needs = computation.needs;
        if (!canJoinUpdate(needs)) {
            endUpdate();
            writer = std::make_unique<UpdateWriter>(vocabulary.graph,
                                                    plan.isGeneric ? &vocabulary.variableNumbers : nullptr);
            instructions.emplace_back(Kind::Update);
        }
        Instruction &open = instructions.back();
        writer->readsOtherForces = isOfSecondGroup(needs);
        if (writer->readsOtherForces)
            open.otherNeeds = needs;
        else if (needs.forces || needs.energy)
            open.needs = {open.needs.forces || needs.forces, open.needs.energy || needs.energy,
                          open.needs.both || needs.both, needs.group};
        open.invalidatesForces = open.invalidatesForces || computation.invalidatesForces;
        if (computation.type == CustomIntegrator::ConstrainVelocities)
            return writer->constrainVelocities();
        if (computation.type == CustomIntegrator::ConstrainPositions) {
            writer->constrainPositions();
            awaitsConstraints = false;
            open.placesSites = hasLooseSites;
            return hasLooseSites ? endUpdate() : void();
        }
        const Triple value = vocabulary.readPerDof(computation.expressions[0].getRootNode());
        if (computation.type == CustomIntegrator::ComputeSum) {
            writer->sum(value);
            setTarget(open, computation);
            return endUpdate();
        }
        const int quantity = vocabulary.perDofTarget(computation.variable);
        awaitsConstraints = awaitsConstraints || (quantity == POSITION && constraintsFollow);
        writer->assign(quantity, value, awaitsConstraints);
    }

    Script &script;
    Vocabulary &vocabulary;
    std::vector<Instruction> &instructions;
    const bool hasLooseSites, usesEnergies;
    const Plan plan;
    std::unique_ptr<UpdateWriter> writer; // of the last instruction, while that is an open update
    bool awaitsConstraints = false;
    std::vector<std::pair<size_t, bool>> blocks; // each open one's condition, and whether it is a loop
    std::set<std::string> kernels;
    int totalSize = 0;
};

} // namespace

Script::Script(const OpenMM::ContextImpl &context, const CustomIntegrator &integrator, bool hasLooseSites,
               Precision precision)
    : vocabulary(integrator, context.getParameters(), precision) {
    const std::vector<Computation> computations = analyze(context, integrator, vocabulary.tables);
    const auto constrains = [](const Computation &each) {
        return each.type == CustomIntegrator::ConstrainPositions;
    };
    const bool hasConstraints = context.getSystem().getNumConstraints() > 0;
    const bool usesEnergies = std::any_of(computations.begin(), computations.end(),
                                          [](const Computation &each) { return each.needs.energy; });
    for (const Plan &plan : PLANS) {
        instructions.clear();
        Compiler compiler(*this, hasLooseSites, usesEnergies, plan);
        for (auto next = computations.begin(); next != computations.end(); ++next)
            compiler.add(*next, hasConstraints && std::any_of(next, computations.end(), constrains));
        compiler.endUpdate();
        if (compiler.isWithinLimit())
            return;
    }
    throw Error(FASTNB_LIMIT, "its per-DOF computations would take too long to compile");
}

WrittenUpdate Script::writeKineticEnergy(const std::string &expression) {
    const Lepton::ParsedExpression parsed = Lepton::Parser::parse(expression).optimize();
    // OpenMM evaluates nothing for it but `f`.
    std::vector<std::string> barred = {"uniform", "gaussian", "energy"};
    for (int group = 0; group < FORCE_GROUPS; group++)
        barred.insert(barred.end(), {"f" + std::to_string(group), "energy" + std::to_string(group)});
    for (const std::string &name : barred)
        if (CustomIntegratorUtilities::usesVariable(parsed, name))
            throw Error(FASTNB_UNSUPPORTED, "its kinetic energy depends on '" + name + "'");
    UpdateWriter writer(vocabulary.graph);
    writer.sum(vocabulary.readPerDof(parsed.getRootNode()));
    return writer.finish();
}

} // namespace fastnb
