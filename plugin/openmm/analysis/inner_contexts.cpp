#include "openmm/analysis/inner_contexts.h"

#include "openmm/compat/inner_contexts.h"

#include <openmm/internal/CustomCVForceImpl.h>

using OpenMM::ContextImpl;

namespace fastnb {

std::vector<ContextImpl *> innerContextsOf(const RecordedForce &force) {
    if (auto *const variables = dynamic_cast<OpenMM::CustomCVForceImpl *>(&force.impl))
        return {&implOf(variables->getInnerContext())};
    const auto *const transfer = dynamic_cast<OpenMM::ATMForceImpl *>(&force.impl);
    if (transfer == nullptr)
        return {};
    const auto [first, second] = innerContextsIn(*transfer);
    return {&implOf(*first), &implOf(*second)};
}

} // namespace fastnb
