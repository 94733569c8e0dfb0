// On a GPU, OpenMM's Custom forces read all global parameters from one array. OpenMM keeps their order to
// itself, and sends them only when they differ from those that it sent last.
#pragma once

#include <openmm/common/ComputeContext.h>

#include <limits>

namespace fastnb {

// Never made. A subclass may name the protected members.
struct GlobalParameters : OpenMM::ComputeContext {
    static const std::vector<std::string> &namesIn(const ComputeContext &compute) {
        return compute.*&GlobalParameters::globalParamNames;
    }

    // For whoever writes to the array. OpenMM then sends all values before it next needs them.
    static void forgetSent(ComputeContext &compute) {
        for (double &value : compute.*&GlobalParameters::lastGlobalParamValues)
            value = std::numeric_limits<double>::quiet_NaN();
    }
};

} // namespace fastnb
