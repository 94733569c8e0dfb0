#include "openmm/step/script/device_routines.h"

#include "openmm/expression/host_statements.h"

#include <algorithm>

namespace fastnb {
namespace {

using Kind = Instruction::Kind;

// More would take long to compile, or not fit in local memory.
constexpr int LARGEST_SIZE = 4000, MOST_GLOBALS = 2048;

// OpenMM keeps the step size and the parameters on the host.
bool mayRunOnDevice(const Instruction &instruction, const Vocabulary &vocabulary) {
    return instruction.kind == Kind::Update ||
           (instruction.kind == Kind::Global && vocabulary.isVariable(instruction.target));
}

void placeInstructions(Script &script) {
    std::set<int> dependent = {ENERGY};
    for (int slot = script.vocabulary.firstDerivative; slot < script.vocabulary.slotCount(); slot++)
        dependent.insert(slot);
    for (const Instruction &instruction : script.instructions)
        if (instruction.kind == Kind::Update && script.vocabulary.isVariable(instruction.target))
            dependent.insert(instruction.target);
    const auto isDependent = [&](int slot) { return dependent.count(slot) > 0; };
    for (size_t known = 0; known != dependent.size();) {
        known = dependent.size();
        for (Instruction &instruction : script.instructions) {
            instruction.isOnDevice =
                mayRunOnDevice(instruction, script.vocabulary) &&
                std::any_of(instruction.inputs.begin(), instruction.inputs.end(), isDependent);
            if (instruction.isOnDevice && instruction.kind == Kind::Global)
                dependent.insert(instruction.target);
        }
    }
}

// An update's values follow the constraints' tolerance.
Statements writeRoutine(const Graph &graph, const Instruction &instruction) {
    Statements body = hostStatements(graph, "globals");
    for (size_t i = 0; i < instruction.roots.size(); i++) {
        const std::string result = body.nameOf(instruction.roots[i]);
        body.write((instruction.kind == Kind::Update ? "values[" + std::to_string(1 + i)
                                                     : "globals[" + std::to_string(instruction.target)) +
                   "] = " + result + ";");
    }
    return body;
}

} // namespace

std::string writeDeviceRoutines(Script &script) {
    placeInstructions(script);
    std::string cases;
    int size = 0;
    for (size_t place = 0; place < script.instructions.size(); place++)
        if (script.instructions[place].isOnDevice) {
            const Statements body = writeRoutine(script.vocabulary.graph, script.instructions[place]);
            cases += "case " + std::to_string(place) + ": {\n" + body.text() + "} break;\n";
            size += body.size();
        }
    if (size > 0 && size <= LARGEST_SIZE && script.vocabulary.slotCount() <= MOST_GLOBALS)
        return "FUNCTION void run_routine(int number, LOCAL precise *globals, GLOBAL precise *values, "
               "TABLE(precise) tables) {\n"
               "switch (number) {\n" +
               cases + "}\n}\n";
    for (Instruction &instruction : script.instructions)
        instruction.isOnDevice = false;
    return "";
}

} // namespace fastnb
