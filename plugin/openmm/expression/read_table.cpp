// Reads each kind of OpenMM's tabulated functions, and fits the same splines.
#include "openmm/expression/tables.h"
#include "openmm/support/error.h"

extern "C" {
#include "base/spline.h"
}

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

// Stock's own test, and its error.
void checkEnds(const TableShape &shape, const Numbers &values) {
    size_t stride = 1;
    for (const TableAxis &axis : shape.axes) {
        const size_t across = (axis.points - 1) * stride;
        Numbers unused;
        for (size_t layer = 0; layer < values.size(); layer += across + stride)
            for (size_t i = layer; i < layer + stride; i++)
                if (values[i] != values[i + across])
                    SplineFitter::createPeriodicSpline({0, 1, 2}, {values[i], 0, values[i + across]}, unused);
        stride += across;
    }
}

Numbers fitSpline(const TableShape &shape, const Numbers &values) {
    SplineGrid grid = {int(shape.axes.size()), {}, shape.isPeriodic};
    for (int axis = 0; axis < grid.axes; axis++) {
        grid.points[axis] = shape.axes[axis].points;
        if (grid.points[axis] < (shape.isPeriodic ? 3 : 2))
            throw Error(FASTNB_INVALID, "a tabulated function has too few points");
    }
    if (shape.isPeriodic)
        checkEnds(shape, values);
    Numbers coefficients(spline_coefficient_count(&grid));
    if (spline_fit(&grid, values.data(), coefficients.data()) != STATUS_OK)
        throw std::bad_alloc();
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
