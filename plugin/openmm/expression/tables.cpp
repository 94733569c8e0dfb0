#include "openmm/expression/tables.h"

#include "openmm/expression/algebra.h"
#include "openmm/support/error.h"

#include <algorithm>

namespace fastnb {
namespace {

constexpr size_t MAX_CELLS = 1 << 24;   // which a float can count
constexpr size_t MAX_ENTRIES = 1 << 30; // of all tables
constexpr size_t ALIGNMENT = 4;         // so that a cubic is one load

NodeId clamped(Graph &graph, NodeId x, double low, double high) {
    const NodeId above = graph.make(Op::Max, x, graph.constant(low));
    return graph.make(Op::Min, above, graph.constant(high));
}

// Not regrouped, since an index must be exact.
NodeId addRows(Graph &graph, NodeId cell, NodeId rows, int rowLength) {
    if (cell == NO_NODE)
        return rows;
    return graph.make(Op::Add, cell, graph.make(Op::Multiply, rows, graph.constant(rowLength)));
}

} // namespace

int Tables::add(const Table &table) {
    const size_t cellSize = table.shape.isContinuous ? size_t(1) << 2 * table.shape.axes.size() : 1;
    const size_t start = values.size() + cellSize, end = start + table.cells.size() + cellSize;
    if (table.cells.empty() || table.cells.size() / cellSize > MAX_CELLS || end > MAX_ENTRIES)
        throw Error(FASTNB_LIMIT, "a tabulated function is empty or too large");
    values.resize((end + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
    places.push_back({table.shape, int(start), int(cellSize), int(table.cells.size() / cellSize)});
    const int index = int(places.size()) - 1;
    replace(index, table);
    return index;
}

void Tables::replace(int index, const Table &table) {
    std::copy(table.cells.begin(), table.cells.end(), values.begin() + places[index].start);
}

NodeId Tables::lookUp(Graph &graph, int index, const std::vector<NodeId> &arguments,
                      Semantics semantics) const {
    const Place &place = places[index];
    return place.shape.isContinuous ? lookUpContinuous(graph, place, arguments)
                                    : lookUpDiscrete(graph, place, arguments, semantics);
}

NodeId Tables::load(Graph &graph, const Place &place, NodeId cell, int entry) {
    const NodeId inside = clamped(graph, cell, -1, place.cellCount);
    return graph.make({Op::Load, {inside, NO_NODE, NO_NODE}, place.start + entry, double(place.cellSize)});
}

NodeId Tables::lookUpDiscrete(Graph &graph, const Place &place, const std::vector<NodeId> &arguments,
                              Semantics semantics) {
    NodeId cell = NO_NODE;
    int rowLength = 1;
    for (size_t axis = 0; axis < arguments.size(); axis++) {
        const int points = place.shape.axes[axis].points;
        NodeId nearest = graph.make(Op::Floor, fastnb::add(graph, arguments[axis], 0.5));
        if (semantics == Semantics::Host)
            nearest = clamped(graph, nearest, 0, points - 1);
        cell = addRows(graph, cell, nearest, rowLength);
        rowLength *= points;
    }
    const NodeId value = load(graph, place, cell, 0);
    if (semantics == Semantics::Host || arguments.size() > 1)
        return value;
    // A kernel tests a single argument before it rounds it.
    return graph.make(Op::Select, graph.make(Op::Step, arguments[0]), value, graph.constant(0));
}

NodeId Tables::lookUpContinuous(Graph &graph, const Place &place, const std::vector<NodeId> &arguments) {
    std::vector<NodeId> fractions, margins;
    NodeId cell = NO_NODE;
    int rowLength = 1;
    for (size_t axis = 0; axis < arguments.size(); axis++) {
        const auto [points, low, high] = place.shape.axes[axis];
        const NodeId offset = fastnb::add(graph, arguments[axis], -low);
        NodeId position = product(graph, {offset}, (points - 1) / (high - low));
        if (place.shape.isPeriodic) {
            const NodeId turns = product(graph, {offset}, 1 / (high - low));
            position =
                product(graph, {graph.make(Op::Subtract, turns, graph.make(Op::Floor, turns))}, points - 1);
        } else {
            margins.push_back(
                graph.make(Op::Min, offset, graph.make(Op::Subtract, graph.constant(high), arguments[axis])));
        }
        const NodeId below = graph.make(Op::Floor, position);
        const NodeId knot = graph.make(Op::Min, below, graph.constant(points - 2));
        fractions.push_back(graph.make(Op::Subtract, position, knot));
        cell = addRows(graph, cell, knot, rowLength);
        rowLength *= points - 1;
    }
    NodeId value = polynomial(graph, place, cell, fractions, 0, 0);
    const NodeId zero = graph.constant(0);
    for (const NodeId margin : margins)
        value = graph.make(Op::Select, graph.make(Op::Step, margin), value, zero);
    return value;
}

// Horner's rule along this axis and the later ones.
NodeId Tables::polynomial(Graph &graph, const Place &place, NodeId cell, const std::vector<NodeId> &fractions,
                          size_t axis, int entry) {
    if (axis == fractions.size())
        return load(graph, place, cell, entry);
    const int stride = 1 << 2 * axis; // between successive powers
    NodeId sum = polynomial(graph, place, cell, fractions, axis + 1, entry + 3 * stride);
    for (int degree = 2; degree >= 0; degree--) {
        const NodeId coefficient =
            polynomial(graph, place, cell, fractions, axis + 1, entry + degree * stride);
        sum = graph.make(Op::Add, coefficient, graph.make(Op::Multiply, sum, fractions[axis]));
    }
    return sum;
}

} // namespace fastnb
