// On a GPU, OpenMM's Custom forces read all global parameters from one array. OpenMM keeps their order to
// itself, and sends them only when they differ from those that it sent last.
#pragma once

#include <openmm/common/ComputeContext.h>
#include <openmm/internal/ContextImpl.h>

#include <limits>

namespace fastnb {

// Never made. A subclass may name the protected members.
struct GlobalParameters : OpenMM::ComputeContext {
    static const std::vector<std::string> &namesIn(const ComputeContext &compute) {
        return compute.*&GlobalParameters::globalParamNames;
    }

    // Whether updateGlobalParamValues has anything to do.
    static bool haveChanged(const ComputeContext &compute, OpenMM::ContextImpl &context) {
        const std::vector<std::string> &names = namesIn(compute);
        const std::vector<double> &sent = compute.*&GlobalParameters::lastGlobalParamValues;
        bool hasChange = sent.empty();
        for (size_t i = 0; !hasChange && i < names.size(); i++)
            hasChange = context.getParameter(names[i]) != sent[i];
        return hasChange;
    }

    // For whoever writes to the array. OpenMM then sends all values before it next needs them.
    static void forgetSent(ComputeContext &compute) {
        for (double &value : compute.*&GlobalParameters::lastGlobalParamValues)
            value = std::numeric_limits<double>::quiet_NaN();
    }
};

} // namespace fastnb
