#include "openmm/step/script/move_writer.h"

#include "openmm/custom/formula/statements.h"

#include <algorithm>

namespace fastnb {
namespace {

constexpr const char *FOR_EACH = "FOR_MASSIVE_ATOMS(bundle, k) {\n";

std::string variableName(int variable) {
    return "variable" + std::to_string(variable);
}

std::string storageOf(int variable) {
    return "*variable_of(move, bundle, k, " + std::to_string(variable) + ")";
}

std::string integerPower(const std::string &base, int exponent) {
    constexpr int LONGEST_PRODUCT = 8;
    if (exponent == 0 || std::abs(exponent) > LONGEST_PRODUCT)
        return "pow(" + base + ", (mixed)" + std::to_string(exponent) + ")";
    std::string product = base;
    for (int i = 1; i < std::abs(exponent); i++)
        product += " * " + base;
    return exponent < 0 ? "1 / (" + product + ")" : product;
}

} // namespace

std::string MoveWriter::nameOfQuantity(int quantity, int axis, std::string &preparations) {
    const std::string member = std::string(".") + "xyz"[axis];
    if (quantity == GAUSSIAN || quantity == UNIFORM) {
        const std::string function = quantity == GAUSSIAN ? "gaussian" : "uniform",
                          name = "drawn_" + function;
        if (preparations.find(name) == std::string::npos)
            preparations += "    const Wide " + name + " = " + function + "(move, bundle, k, " +
                            std::to_string(move.draws++) + ");\n";
        return name + member;
    }
    move.readsForces = move.readsForces || quantity == FORCE;
    switch (quantity) {
    case POSITION:
        return "bundle->start[k]" + member + " + bundle->shift[k]" + member;
    case VELOCITY:
        return "bundle->velocity[k]" + member;
    case FORCE:
        return "bundle->force[k]" + member;
    case MASS:
        return "1 / bundle->inverse_mass[k]";
    case INVERSE_MASS:
        return "bundle->inverse_mass[k]";
    default:
        if (changed.count(quantity - FIRST_VARIABLE) == 0)
            loaded.insert(quantity - FIRST_VARIABLE);
        return variableName(quantity - FIRST_VARIABLE) + "[k]" + member;
    }
}

std::string MoveWriter::compute(const Triple &value) {
    std::string preparations;
    std::optional<Statements> statements;
    const auto input = [&](NodeId id) -> std::string {
        const Node node = graph[id];
        if (!graph.dependsOn(id, ON_FIRST)) {
            const auto place = std::find(hoisted.begin(), hoisted.end(), id) - hoisted.begin();
            if (size_t(place) == hoisted.size())
                hoisted.push_back(id);
            return "move.values[" + std::to_string(1 + place) + "]";
        }
        if (node.op == Op::First)
            return nameOfQuantity(node.index / 3, node.index % 3, preparations);
        if (node.op == Op::InverseRoot)
            return "rsqrt(" + statements->nameOf(node.arguments[0]) + ")";
        return node.op == Op::IntegerPower ? integerPower(statements->nameOf(node.arguments[0]), node.index)
                                           : "";
    };
    statements.emplace(graph, input, NumberType{"mixed", "MIXED"});
    std::string components;
    for (const NodeId id : value)
        components += (components.empty() ? "" : ", ") + statements->nameOf(id);
    statements->write("const Wide result = wide(" + components + ");");
    return FOR_EACH + preparations + statements->text();
}

void MoveWriter::assign(int quantity, const Triple &value, bool awaitsConstraints) {
    body += compute(value);
    if (quantity == POSITION) {
        movesAtoms = true;
        body += awaitsConstraints ? "    bundle->shift[k] = wide_minus(result, bundle->start[k]);\n"
                                  : "    bundle->start[k] = result;\n";
    } else if (quantity == VELOCITY) {
        move.changesVelocities = true;
        body += "    bundle->velocity[k] = result;\n";
    } else {
        changed.insert(quantity - FIRST_VARIABLE);
        body += "    " + variableName(quantity - FIRST_VARIABLE) + "[k] = result;\n";
    }
    body += "}\n";
}

void MoveWriter::sum(const Triple &value) {
    move.sums = true;
    body += compute(value) + "    sum += result.x + result.y + result.z;\n}\n";
}

void MoveWriter::constrainPositions() {
    movesAtoms = true;
    body += "constrain_shifts(bundle, move.values[0]);\ncommit_shifts(bundle);\n";
    afterLastConstraints = body.size();
}

void MoveWriter::constrainVelocities() {
    move.changesVelocities = true;
    body += "constrain_velocities(bundle);\n";
}

WrittenMove MoveWriter::finish() {
    if (afterLastConstraints > 0) // the only computation that places virtual sites
        body.insert(afterLastConstraints, "place_site(move, bundle);\n");
    std::set<int> used = loaded;
    used.insert(changed.begin(), changed.end());
    move.text = std::string("FUNCTION mixed ") + WrittenMove::FUNCTION +
                "(Move move, Bundle *bundle) {\nmixed sum = 0;\n";
    for (const int variable : used)
        move.text += "Wide " + variableName(variable) + "[BUNDLE_ATOMS];\n";
    for (const int variable : loaded)
        move.text += FOR_EACH + variableName(variable) + "[k] = wide_of(" + storageOf(variable) + ");\n}\n";
    move.text += body;
    for (const int variable : changed)
        move.text +=
            FOR_EACH + storageOf(variable) + " = wide_with(" + variableName(variable) + "[k], 0);\n}\n";
    move.text += std::string(movesAtoms ? "store_positions(move, bundle);\n" : "") + "return sum;\n}\n";
    move.values = Routine(graph, hoisted);
    return std::move(move);
}

} // namespace fastnb
