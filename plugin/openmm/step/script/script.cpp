#include "openmm/step/script/script.h"

#include <lepton/Parser.h>
#include <openmm/System.h>
#include <openmm/internal/ContextImpl.h>

#include <algorithm>
#include <memory>

using OpenMM::CustomIntegrator;
using OpenMM::CustomIntegratorUtilities;

namespace fastnb {
namespace {

using Kind = Instruction::Kind;

struct Computation {
    CustomIntegrator::ComputationType type = CustomIntegrator::BlockEnd;
    std::string variable;
    std::vector<Lepton::ParsedExpression> expressions;
    CustomIntegratorUtilities::Comparison comparison = CustomIntegratorUtilities::EQUAL;
    Needs needs;
    bool invalidatesForces = false;
};

std::vector<Computation> analyze(const OpenMM::ContextImpl &context, const CustomIntegrator &integrator) {
    if (integrator.getNumTabulatedFunctions() > 0)
        throw Error(FASTNB_UNSUPPORTED, "it has a tabulated function");
    std::vector<std::vector<Lepton::ParsedExpression>> expressions;
    std::vector<CustomIntegratorUtilities::Comparison> comparisons;
    std::vector<int> blockEnds, groups;
    std::vector<bool> invalidates, forces, energy, both;
    CustomIntegratorUtilities::analyzeComputations(context, integrator, expressions, comparisons, blockEnds,
                                                   invalidates, forces, energy, both, groups, {});
    std::vector<Computation> computations(integrator.getNumComputations());
    for (size_t i = 0; i < computations.size(); i++) {
        Computation &computation = computations[i];
        std::string text;
        integrator.getComputationStep(int(i), computation.type, computation.variable, text);
        computation.expressions = expressions[i];
        computation.comparison = comparisons[i];
        computation.invalidatesForces = invalidates[i];
        if (forces[i] || energy[i])
            computation.needs = {forces[i], energy[i], both[i], std::max(groups[i], -1)};
    }
    return computations;
}

class Compiler {
public:
    Compiler(Script &script, bool leavesSites)
        : script(script), vocabulary(script.vocabulary), instructions(script.instructions),
          leavesSites(leavesSites) {}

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
        if (writer)
            instructions.back().update = writer->finish();
        writer.reset();
    }

private:
    Instruction &addForHost(Kind kind, const Computation &computation) {
        endUpdate();
        std::vector<NodeId> roots;
        roots.reserve(computation.expressions.size());
        for (const Lepton::ParsedExpression &expression : computation.expressions)
            roots.push_back(vocabulary.readGlobal(expression.getRootNode()));
        Instruction &instruction = instructions.emplace_back(kind, computation.needs);
        instruction.expressions = Routine(vocabulary.graph, roots);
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

    // An update has one evaluation, before it starts.
    bool canJoinUpdate(const Needs &needs) const {
        if (!writer || !(needs.forces || needs.energy))
            return writer != nullptr;
        const Instruction &open = instructions.back();
        return !open.invalidatesForces &&
               (!(open.needs.forces || open.needs.energy) || open.needs.group == needs.group);
    }

    void addToUpdate(const Computation &computation, bool constraintsFollow) {
        const Needs &needs = computation.needs;
        if (!canJoinUpdate(needs)) {
            endUpdate();
            writer = std::make_unique<UpdateWriter>(vocabulary.graph);
            instructions.emplace_back(Kind::Update);
        }
        Instruction &open = instructions.back();
        if (needs.forces || needs.energy)
            open.needs = {open.needs.forces || needs.forces, open.needs.energy || needs.energy,
                          open.needs.both || needs.both, needs.group};
        open.invalidatesForces = open.invalidatesForces || computation.invalidatesForces;
        if (computation.type == CustomIntegrator::ConstrainVelocities)
            return writer->constrainVelocities();
        if (computation.type == CustomIntegrator::ConstrainPositions) {
            writer->constrainPositions();
            awaitsConstraints = false;
            open.placesSites = leavesSites;
            return leavesSites ? endUpdate() : void();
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
    const bool leavesSites;
    std::unique_ptr<UpdateWriter> writer; // of the last instruction, while that is an open update
    bool awaitsConstraints = false;
    std::vector<std::pair<size_t, bool>> blocks; // each open one's condition, and whether it is a loop
};

} // namespace

Script::Script(const OpenMM::ContextImpl &context, const CustomIntegrator &integrator, bool leavesSites,
               Precision precision)
    : vocabulary(integrator, context.getParameters(), precision) {
    const std::vector<Computation> computations = analyze(context, integrator);
    const auto constrains = [](const Computation &each) {
        return each.type == CustomIntegrator::ConstrainPositions;
    };
    const bool hasConstraints = context.getSystem().getNumConstraints() > 0;
    Compiler compiler(*this, leavesSites);
    for (auto next = computations.begin(); next != computations.end(); ++next)
        compiler.add(*next, hasConstraints && std::any_of(next, computations.end(), constrains));
    compiler.endUpdate();
}

WrittenUpdate Script::writeKineticEnergy(const std::string &expression) {
    UpdateWriter writer(vocabulary.graph);
    writer.sum(vocabulary.readPerDof(Lepton::Parser::parse(expression).optimize().getRootNode()));
    WrittenUpdate update = writer.finish();
    const std::vector<int> globals = update.values.indicesOf(Op::Global);
    if (update.draws > 0 || std::count(globals.begin(), globals.end(), ENERGY) > 0)
        throw Error(FASTNB_UNSUPPORTED,
                    "its kinetic energy depends on random numbers or on the potential energy");
    return update;
}

} // namespace fastnb
