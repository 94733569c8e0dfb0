// Evaluates a routine on the host for many values of one input, with the others fixed.
#pragma once

#include "openmm/expression/routine.h"

namespace fastnb {

class Sweep {
public:
    // The swept input is the only one of its class. The routine must outlive this object.
    Sweep(const Routine &routine, int sweptClass);

    // Computes the steps that depend on the other classes alone.
    void fix(const Inputs &inputs, const double *newTables);
    double fixedValue(int step) const { return scalars[step]; }

    // Gives the first root's values, which are valid until the next call.
    const std::vector<double> &run(const std::vector<double> &points);
    double valueAt(int step, size_t point) const { return columns[step][point]; }

private:
    const Routine &routine;
    const Dependence swept;
    const double *tables = nullptr;
    std::vector<double> scalars;
    std::vector<std::vector<double>> columns; // for each step
    size_t filled = 0;                        // points for which the fixed steps' columns are up to date
};

} // namespace fastnb
