// Recognises a CustomGBForce as one of the generalized Born models that OpenMM's builders make.
#pragma once

extern "C" {
#include "all_pairs/solvent.h"
}

#include <openmm/CustomGBForce.h>

#include <vector>

namespace fastnb {

// Where an atom's value comes from: one of its parameters, or else a constant.
struct ValueSource {
    int parameter = -1;
    double constant = 0;

    double in(const std::vector<double> &parameters) const {
        return parameter < 0 ? constant : parameters.at(parameter);
    }
};

// The ACE term: tension (R + probe)^2 (R / B)^6, where R is an atom's radius plus `offset`.
struct SurfaceTerm {
    double tension = 0, probe = 0, offset = 0;

    // Without the power of B.
    double factorFor(double radius) const;
};

struct BornForm {
    Solvent constants = {}; // without the atoms and the necks
    ValueSource charge, radius, scaledRadius, alpha, beta, gamma, neckType;
    SurfaceTerm surface;
    int peakTable = -1, heightTable = -1; // among the force's functions, if it has necks
    double neckScale = 0;
};

// Throws, with the reason, for any other force. OpenMM need not have checked it.
BornForm recognizeBornForm(const OpenMM::CustomGBForce &force);

} // namespace fastnb
