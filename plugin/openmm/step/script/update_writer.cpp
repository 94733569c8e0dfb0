#include "openmm/step/script/update_writer.h"

#include <algorithm>

namespace fastnb {
namespace {

// Sizes, as Statements counts them.
constexpr int DRAW_SIZE = 60, POSITION_SOLVER_SIZE = 400, VELOCITY_SOLVER_SIZE = 250;
// More variables than this in registers take the compiler very long.
constexpr size_t MOST_IN_REGISTERS = 4;
constexpr int ACCESS_SIZE = 10; // of the others

template <class... Texts> std::string ifMassive(const Texts &...statements) {
    return (std::string("if (atom->inverse_mass != 0) {\n") + ... + statements) + "}\n";
}

std::string valueAt(size_t place) {
    return "update.values[" + std::to_string(1 + place) + "]";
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
    return "(*variable_of(update, atom, " +
           (numbers != nullptr ? "(int)" + valueAt(enroll(hoisted, (*numbers)[variable]))
                               : std::to_string(variable)) +
           "))";
}

std::string UpdateWriter::registerOf(int quantity) {
    if (quantity == VELOCITY)
        return "atom->velocity";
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
        return "(precise)atom->start" + member + " + atom->shift" + member;
    case FORCE:
        if (readsOtherForces)
            return "update.other_kept[atom->index]" + member;
        update.readsForces = true;
        return "atom->force" + member;
    case MASS:
        return "1 / (precise)atom->inverse_mass";
    case INVERSE_MASS:
        return "atom->inverse_mass";
    case GAUSSIAN:
    case UNIFORM:
        if (drawn.count(quantity) == 0) {
            const std::string draw = std::to_string(update.draws++);
            drawn[quantity] = "drawn" + draw;
            run->write("const real3 drawn" + draw + (quantity == GAUSSIAN ? " = gaussian" : " = uniform") +
                           "(update, atom, " + draw + ");",
                       DRAW_SIZE);
        }
        return drawn[quantity] + member;
    default:
        if (registerOf(quantity).empty())
            return storageOf(quantity) + member;
        if (changed.count(quantity) == 0)
            loaded.insert(quantity);
        return registerOf(quantity) + member;
    }
}

std::string UpdateWriter::textOfInput(NodeId id) {
    const Node node = graph[id];
    if (!graph.dependsOn(id, ON_ATOMS))
        return valueAt(enroll(hoisted, id));
    return node.op == Op::Input ? textOfQuantity(node.index / 3, node.index % 3) : "";
}

UpdateWriter::Components UpdateWriter::compute(const Triple &value) {
    if (!run)
        run.emplace(
            graph, [this](NodeId id) { return textOfInput(id); },
            NumberType{"precise", numbers != nullptr ? nullptr : "PRECISE", "update.tables"});
    run->forgetNames();
    drawn.clear();
    return {run->nameOf(value[0]), run->nameOf(value[1]), run->nameOf(value[2])};
}

void UpdateWriter::endRun() {
    if (!run)
        return;
    body += ifMassive(run->text());
    update.size += run->size();
    results.clear();
    run.reset();
}

void UpdateWriter::assign(int quantity, const Triple &value, bool awaitsConstraints) {
    Components components = compute(value);
    update.changesVelocities = update.changesVelocities || quantity == VELOCITY;
    if (quantity != POSITION) {
        if (const std::string name = registerOf(quantity); !name.empty())
            run->write(name + " = " + vectorOf(components) + ";");
        else
            run->write(storageOf(quantity) + " = mixed3_with(" + vectorOf(components) + ", 0);", ACCESS_SIZE);
        results[quantity] = components;
        changed.insert(quantity);
        return;
    }
    movesAtoms = true;
    for (int axis = 0; axis < 3 && awaitsConstraints; axis++)
        components[axis] += std::string(" - atom->start.") + "xyz"[axis];
    run->write((awaitsConstraints ? "atom->shift = " : "atom->start = ") + vectorOf(components) + ";");
    endRun();
}

void UpdateWriter::sum(const Triple &value) {
    update.sums = true;
    const Components components = compute(value);
    run->write("sum += " + components[0] + " + " + components[1] + " + " + components[2] + ";");
}

void UpdateWriter::constrainPositions() {
    endRun();
    movesAtoms = true;
    body += "constrain_shifts(update, atom);\ncommit_shift(atom);\n";
    update.solves++;
    update.size += POSITION_SOLVER_SIZE;
    afterLastConstraints = body.size();
}

void UpdateWriter::constrainVelocities() {
    endRun();
    update.changesVelocities = true;
    body += "constrain_velocities(update, atom);\n";
    update.solves++;
    update.size += VELOCITY_SOLVER_SIZE;
}

int UpdateWriter::size() const {
    return update.size + (run ? run->size() : 0);
}

WrittenUpdate UpdateWriter::finish() {
    endRun();
    if (afterLastConstraints > 0) // the only computation that places virtual sites
        body.insert(afterLastConstraints, "place_site(update, atom);\n");
    std::string loads, stores;
    for (const int quantity : inRegisters) {
        const std::string name = registerOf(quantity), storage = storageOf(quantity);
        loads += "mixed3 " + name + ";\n";
        if (loaded.count(quantity) > 0)
            loads += ifMassive(name, " = mixed3_of(", storage, ");\n");
        if (changed.count(quantity) > 0)
            stores += ifMassive(storage, " = mixed3_with(", name, ", 0);\n");
    }
    update.text = std::string("FUNCTION mixed ") + WrittenUpdate::FUNCTION +
                  "(Update update, Atom *atom) {\nmixed sum = 0;\n" + loads + body + stores +
                  (movesAtoms ? "commit_shift(atom);\n" : "") + "return sum;\n}\n";
    update.values = hoisted;
    return std::move(update);
}

} // namespace fastnb
