// The integral of r^2 times the part of a pair's energy that the cutoff and the switch leave out.
#pragma once

#include "openmm/expression/sweep.h"

#include <optional>

namespace fastnb {

// It samples the same points as OpenMM and stops at the same accuracy, so that the two agree even where that
// is poor, as at a step. OpenMM's own code is of no use here: it holds Lepton's compiled expressions, whose
// layout depends on how OpenMM was built. One object serves one thread.
class TailIntegral {
public:
    TailIntegral(const Routine &energy, double cutoff, std::optional<double> switchDistance);

    // Throws if it does not converge.
    double operator()(const Inputs &inputs, const double *tables);

private:
    struct Sample {
        double distance, weight;
    };

    template <class Sampler> double integrate(Sampler sampleAt, const char *hint);

    Sweep energy;
    const double cutoff;
    const std::optional<double> switchDistance;
    std::vector<double> distances, weights;
};

} // namespace fastnb
