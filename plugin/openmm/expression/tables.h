// A force's tabulated functions in one array, and their lookups as arithmetic.
#pragma once

#include "openmm/expression/translation.h"

#include <openmm/TabulatedFunction.h>

namespace fastnb {

struct TableAxis {
    int points;
    double low, high; // of a continuous function

    bool operator==(const TableAxis &other) const {
        return points == other.points && low == other.low && high == other.high;
    }
};

// What generated code depends on.
struct TableShape {
    std::vector<TableAxis> axes;
    bool isContinuous = false, isPeriodic = false;

    bool operator==(const TableShape &other) const {
        return axes == other.axes && isContinuous == other.isContinuous && isPeriodic == other.isPeriodic;
    }
};

struct Table {
    TableShape shape;
    std::vector<double> cells; // values, or each cell's cubic polynomial
};

// OpenMM's copy of a function forgets that it was periodic, so the caller says it.
Table readTable(const OpenMM::TabulatedFunction &function, bool isPeriodic);

class Tables {
public:
    // Returns its index.
    int add(const Table &table);
    // With one of the same shape.
    void replace(int index, const Table &table);

    int count() const { return int(places.size()); }
    const TableShape &shape(int index) const { return places[index].shape; }
    const std::vector<double> &entries() const { return values; }

    // Reads inside the array whatever the arguments are. Outside its range, a discrete function is zero in
    // stock's kernels, and has the nearest value on the host.
    NodeId lookUp(Graph &graph, int index, const std::vector<NodeId> &arguments, Semantics semantics) const;

private:
    struct Place {
        TableShape shape;
        int start, cellSize, cellCount; // a cell of zeros lies on each side
    };

    static NodeId load(Graph &graph, const Place &place, NodeId cell, int entry);
    static NodeId lookUpDiscrete(Graph &graph, const Place &place, const std::vector<NodeId> &arguments,
                                 Semantics semantics);
    static NodeId lookUpContinuous(Graph &graph, const Place &place, const std::vector<NodeId> &arguments);
    static NodeId polynomial(Graph &graph, const Place &place, NodeId cell,
                             const std::vector<NodeId> &fractions, size_t axis, int entry);

    std::vector<Place> places;
    std::vector<double> values;
};

} // namespace fastnb
