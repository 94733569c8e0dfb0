// Reads each kind of OpenMM's tabulated functions, and fits the same splines.
#include "openmm/expression/tables.h"
#include "openmm/support/error.h"

#include <openmm/internal/SplineFitter.h>

using namespace OpenMM;

namespace fastnb {
namespace {

using Numbers = std::vector<double>;

// The cells hold the function's values.
Table readPoints(const TabulatedFunction &function) {
    Numbers values;
    TableAxis x = {}, y = {}, z = {};
    if (const auto *const line = dynamic_cast<const Continuous1DFunction *>(&function)) {
        line->getFunctionParameters(values, x.low, x.high);
        x.points = int(values.size());
        return {{{x}, true}, values};
    }
    if (const auto *const plane = dynamic_cast<const Continuous2DFunction *>(&function)) {
        plane->getFunctionParameters(x.points, y.points, values, x.low, x.high, y.low, y.high);
        return {{{x, y}, true}, values};
    }
    if (const auto *const space = dynamic_cast<const Continuous3DFunction *>(&function)) {
        space->getFunctionParameters(x.points, y.points, z.points, values, x.low, x.high, y.low, y.high,
                                     z.low, z.high);
        return {{{x, y, z}, true}, values};
    }
    if (const auto *const list = dynamic_cast<const Discrete1DFunction *>(&function)) {
        list->getFunctionParameters(values);
        x.points = int(values.size());
        return {{{x}}, values};
    }
    if (const auto *const matrix = dynamic_cast<const Discrete2DFunction *>(&function)) {
        matrix->getFunctionParameters(x.points, y.points, values);
        return {{{x, y}}, values};
    }
    if (const auto *const block = dynamic_cast<const Discrete3DFunction *>(&function)) {
        block->getFunctionParameters(x.points, y.points, z.points, values);
        return {{{x, y, z}}, values};
    }
    throw Error(FASTNB_UNSUPPORTED, "a tabulated function is of an unknown kind");
}

Numbers knotsOf(const TableAxis &axis) {
    Numbers knots(axis.points);
    for (int i = 0; i < axis.points; i++)
        knots[i] = axis.low + i * (axis.high - axis.low) / (axis.points - 1);
    return knots;
}

// In powers of the fraction of the cell.
std::vector<Numbers> fitLine(const Numbers &knots, const Numbers &values, bool isPeriodic) {
    Numbers curvatures;
    SplineFitter::createSpline(knots, values, isPeriodic, curvatures);
    std::vector<Numbers> cells;
    for (size_t i = 0; i + 1 < knots.size(); i++) {
        const double width = knots[i + 1] - knots[i];
        const double left = curvatures[i] * width * width / 6, right = curvatures[i + 1] * width * width / 6;
        cells.push_back({values[i], values[i + 1] - values[i] - 2 * left - right, 3 * left, right - left});
    }
    return cells;
}

Numbers fitSpline(const TableShape &shape, const Numbers &values) {
    const std::vector<TableAxis> &axes = shape.axes;
    std::vector<Numbers> cells;
    if (axes.size() == 1)
        cells = fitLine(knotsOf(axes[0]), values, shape.isPeriodic);
    else if (axes.size() == 2)
        SplineFitter::create2DSpline(knotsOf(axes[0]), knotsOf(axes[1]), values, shape.isPeriodic, cells);
    else
        SplineFitter::create3DSpline(knotsOf(axes[0]), knotsOf(axes[1]), knotsOf(axes[2]), values,
                                     shape.isPeriodic, cells);
    Numbers coefficients;
    for (const Numbers &cell : cells)
        coefficients.insert(coefficients.end(), cell.begin(), cell.end());
    return coefficients;
}

} // namespace

Table readTable(const TabulatedFunction &function, bool isPeriodic) {
    Table table = readPoints(function);
    if (table.shape.isContinuous) {
        table.shape.isPeriodic = isPeriodic;
        table.cells = fitSpline(table.shape, table.cells);
    }
    return table;
}

} // namespace fastnb
