#include "openmm/step/script/update_writer.h"

#include "openmm/expression/statements.h"

#include <algorithm>

namespace fastnb {
namespace {

constexpr const char *FOR_EACH = "FOR_MASSIVE_ATOMS(group, k) {\n";

std::string variableName(int variable) {
    return "variable" + std::to_string(variable);
}

std::string storageOf(int variable) {
    return "*variable_of(update, group, k, " + std::to_string(variable) + ")";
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

std::string UpdateWriter::nameOfQuantity(int quantity, int axis, std::string &preparations) {
    const std::string member = std::string(".") + "xyz"[axis];
    if (quantity == GAUSSIAN || quantity == UNIFORM) {
        const std::string function = quantity == GAUSSIAN ? "gaussian" : "uniform",
                          name = "drawn_" + function;
        if (preparations.find(name) == std::string::npos)
            preparations += "    const mixed3 " + name + " = " + function + "(update, group, k, " +
                            std::to_string(update.draws++) + ");\n";
        return name + member;
    }
    update.readsForces = update.readsForces || quantity == FORCE;
    switch (quantity) {
    case POSITION:
        return "group->start[k]" + member + " + group->shift[k]" + member;
    case VELOCITY:
        return "group->velocity[k]" + member;
    case FORCE:
        return "group->force[k]" + member;
    case MASS:
        return "1 / group->inverse_mass[k]";
    case INVERSE_MASS:
        return "group->inverse_mass[k]";
    default:
        if (changed.count(quantity - FIRST_VARIABLE) == 0)
            loaded.insert(quantity - FIRST_VARIABLE);
        return variableName(quantity - FIRST_VARIABLE) + "[k]" + member;
    }
}

std::string UpdateWriter::compute(const Triple &value) {
    std::string preparations;
    std::optional<Statements> statements;
    const auto input = [&](NodeId id) -> std::string {
        const Node node = graph[id];
        if (!graph.dependsOn(id, ON_FIRST)) {
            const auto place = std::find(hoisted.begin(), hoisted.end(), id) - hoisted.begin();
            if (size_t(place) == hoisted.size())
                hoisted.push_back(id);
            return "update.values[" + std::to_string(1 + place) + "]";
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
    statements->write("const mixed3 result = make_mixed3(" + components + ");");
    return FOR_EACH + preparations + statements->text();
}

void UpdateWriter::assign(int quantity, const Triple &value, bool awaitsConstraints) {
    body += compute(value);
    if (quantity == POSITION) {
        movesAtoms = true;
        body += awaitsConstraints ? "    group->shift[k] = mixed3_minus(result, group->start[k]);\n"
                                  : "    group->start[k] = result;\n";
    } else if (quantity == VELOCITY) {
        update.changesVelocities = true;
        body += "    group->velocity[k] = result;\n";
    } else {
        changed.insert(quantity - FIRST_VARIABLE);
        body += "    " + variableName(quantity - FIRST_VARIABLE) + "[k] = result;\n";
    }
    body += "}\n";
}

void UpdateWriter::sum(const Triple &value) {
    update.sums = true;
    body += compute(value) + "    sum += result.x + result.y + result.z;\n}\n";
}

void UpdateWriter::constrainPositions() {
    movesAtoms = true;
    body += "constrain_shifts(group, update.values[0]);\ncommit_shifts(group);\n";
    afterLastConstraints = body.size();
}

void UpdateWriter::constrainVelocities() {
    update.changesVelocities = true;
    body += "constrain_velocities(group);\n";
}

WrittenUpdate UpdateWriter::finish() {
    if (afterLastConstraints > 0) // the only computation that places virtual sites
        body.insert(afterLastConstraints, "place_site(update, group);\n");
    std::set<int> used = loaded;
    used.insert(changed.begin(), changed.end());
    update.text = std::string("FUNCTION mixed ") + WrittenUpdate::FUNCTION +
                  "(Update update, ConstraintGroup *group) {\nmixed sum = 0;\n";
    for (const int variable : used)
        update.text += "mixed3 " + variableName(variable) + "[GROUP_ATOMS];\n";
    for (const int variable : loaded)
        update.text +=
            FOR_EACH + variableName(variable) + "[k] = mixed3_of(" + storageOf(variable) + ");\n}\n";
    update.text += body;
    for (const int variable : changed)
        update.text +=
            FOR_EACH + storageOf(variable) + " = mixed3_with(" + variableName(variable) + "[k], 0);\n}\n";
    update.text += std::string(movesAtoms ? "store_positions(update, group);\n" : "") + "return sum;\n}\n";
    update.values = Routine(graph, hoisted);
    return std::move(update);
}

} // namespace fastnb
