#include "openmm/step/script/update_writer.h"

#include <algorithm>

namespace fastnb {
namespace {

// Sizes, as Statements counts them.
constexpr int DRAW_SIZE = 60, POSITION_SOLVER_SIZE = 400, VELOCITY_SOLVER_SIZE = 250;
constexpr int UNROLLED_COPIES = 4, LARGEST_UNROLLED = 400;
// More variables than this in registers take the compiler very long.
constexpr size_t MOST_IN_REGISTERS = 4;
constexpr int ACCESS_SIZE = 10; // of the others

template <class... Texts> std::string forEach(const Texts &...statements) {
    return (std::string("FOR_MASSIVE_ATOMS(group, k) {\n") + ... + statements) + "}\n";
}

// This loop is slower, since the group then lies in memory, but is compiled once and not for each atom.
std::string inTurn(const std::string &statements) {
    return "{\nuint massive = 0;\n" + forEach("    massive |= 1u << k;\n") +
           "NO_UNROLL for (int k = 0; k < GROUP_ATOMS; k++) if (massive >> k & 1) {\n" + statements +
           "}\n}\n";
}

std::string valueAt(size_t place) {
    return "update.values[" + std::to_string(1 + place) + "]";
}

int sizeOf(const Statements &loop) {
    return loop.size() * (loop.size() > LARGEST_UNROLLED ? 1 : UNROLLED_COPIES);
}

std::string vectorOf(const std::array<std::string, 3> &components) {
    return "make_mixed3(" + components[0] + ", " + components[1] + ", " + components[2] + ")";
}

template <class Item> size_t enroll(std::vector<Item> &items, Item item) {
    const size_t place = std::find(items.begin(), items.end(), item) - items.begin();
    if (place == items.size())
        items.push_back(item);
    return place;
}

} // namespace

std::string UpdateWriter::storageOf(int quantity) {
    const int variable = quantity - FIRST_VARIABLE;
    return "(*variable_of(update, group, k, " +
           (numbers != nullptr ? "(int)" + valueAt(enroll(hoisted, (*numbers)[variable]))
                               : std::to_string(variable)) +
           "))";
}

std::string UpdateWriter::arrayOf(int quantity) {
    if (quantity == VELOCITY)
        return "group->velocity";
    if (inRegisters.size() == MOST_IN_REGISTERS &&
        std::count(inRegisters.begin(), inRegisters.end(), quantity) == 0)
        return "";
    return "variable" + std::to_string(enroll(inRegisters, quantity));
}

std::string UpdateWriter::textOfQuantity(int quantity, int axis) {
    if (const auto found = results.find(quantity); found != results.end())
        return found->second[axis];
    const std::string member = std::string(".") + "xyz"[axis];
    switch (quantity) {
    case POSITION:
        return "(precise)group->start[k]" + member + " + group->shift[k]" + member;
    case FORCE:
        update.readsForces = true;
        return "group->force[k]" + member;
    case MASS:
        return "1 / (precise)group->inverse_mass[k]";
    case INVERSE_MASS:
        return "group->inverse_mass[k]";
    case GAUSSIAN:
    case UNIFORM:
        if (drawn.count(quantity) == 0) {
            const std::string draw = std::to_string(update.draws++);
            drawn[quantity] = "drawn" + draw;
            loop->write("const mixed3 drawn" + draw + (quantity == GAUSSIAN ? " = gaussian" : " = uniform") +
                            "(update, group, k, " + draw + ");",
                        DRAW_SIZE);
        }
        return drawn[quantity] + member;
    default:
        if (arrayOf(quantity).empty())
            return storageOf(quantity) + member;
        if (changed.count(quantity) == 0)
            loaded.insert(quantity);
        return arrayOf(quantity) + "[k]" + member;
    }
}

std::string UpdateWriter::textOfInput(NodeId id) {
    const Node node = graph[id];
    if (!graph.dependsOn(id, ON_ATOMS))
        return valueAt(enroll(hoisted, id));
    return node.op == Op::Input ? textOfQuantity(node.index / 3, node.index % 3) : "";
}

UpdateWriter::Components UpdateWriter::compute(const Triple &value) {
    if (!loop)
        loop.emplace(
            graph, [this](NodeId id) { return textOfInput(id); },
            NumberType{"precise", numbers != nullptr ? nullptr : "PRECISE"});
    loop->forgetNames();
    drawn.clear();
    return {loop->nameOf(value[0]), loop->nameOf(value[1]), loop->nameOf(value[2])};
}

void UpdateWriter::endLoop() {
    if (!loop)
        return;
    body += loop->size() > LARGEST_UNROLLED ? inTurn(loop->text()) : forEach(loop->text());
    update.size += sizeOf(*loop);
    results.clear();
    loop.reset();
}

void UpdateWriter::assign(int quantity, const Triple &value, bool awaitsConstraints) {
    Components components = compute(value);
    update.changesVelocities = update.changesVelocities || quantity == VELOCITY;
    if (quantity != POSITION) {
        if (const std::string array = arrayOf(quantity); !array.empty())
            loop->write(array + "[k] = " + vectorOf(components) + ";");
        else
            loop->write(storageOf(quantity) + " = mixed3_with(" + vectorOf(components) + ", 0);",
                        ACCESS_SIZE);
        results[quantity] = components;
        changed.insert(quantity);
        return;
    }
    movesAtoms = true;
    for (int axis = 0; axis < 3 && awaitsConstraints; axis++)
        components[axis] += std::string(" - group->start[k].") + "xyz"[axis];
    loop->write((awaitsConstraints ? "group->shift[k] = " : "group->start[k] = ") + vectorOf(components) +
                ";");
    endLoop();
}

void UpdateWriter::sum(const Triple &value) {
    update.sums = true;
    const Components components = compute(value);
    loop->write("sum += " + components[0] + " + " + components[1] + " + " + components[2] + ";");
}

void UpdateWriter::constrainPositions() {
    endLoop();
    movesAtoms = true;
    body += "constrain_shifts(group, update.values[0]);\ncommit_shifts(group);\n";
    update.size += POSITION_SOLVER_SIZE;
    afterLastConstraints = body.size();
}

void UpdateWriter::constrainVelocities() {
    endLoop();
    update.changesVelocities = true;
    body += "constrain_velocities(group);\n";
    update.size += VELOCITY_SOLVER_SIZE;
}

int UpdateWriter::size() const {
    return update.size + (loop ? sizeOf(*loop) : 0);
}

WrittenUpdate UpdateWriter::finish() {
    endLoop();
    if (afterLastConstraints > 0) // the only computation that places virtual sites
        body.insert(afterLastConstraints, "place_site(update, group);\n");
    std::string loads, stores;
    for (const int quantity : inRegisters) {
        const std::string array = arrayOf(quantity), storage = storageOf(quantity);
        loads += "mixed3 " + array + "[GROUP_ATOMS];\n";
        if (loaded.count(quantity) > 0)
            loads += forEach(array, "[k] = mixed3_of(", storage, ");\n");
        if (changed.count(quantity) > 0)
            stores += forEach(storage, " = mixed3_with(", array, "[k], 0);\n");
    }
    update.text = std::string("FUNCTION mixed ") + WrittenUpdate::FUNCTION +
                  "(Update update, ConstraintGroup *group) {\nmixed sum = 0;\n" + loads + body + stores +
                  (movesAtoms ? "store_positions(update, group);\n" : "") + "return sum;\n}\n";
    update.values = Routine(graph, hoisted);
    return std::move(update);
}

} // namespace fastnb
