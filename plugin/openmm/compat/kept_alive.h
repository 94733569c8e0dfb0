// OpenMM deletes a ComputeForceInfo without running its destructor, and may use it after its kernel is gone.
// A listener is something that it does destroy properly, so one holds what the info reads.
#pragma once

#include <openmm/common/ComputeContext.h>

#include <memory>

namespace fastnb {

inline void keepAlive(OpenMM::ComputeContext &compute, std::shared_ptr<const void> object) {
    struct Keeper : OpenMM::ComputeContext::ReorderListener {
        explicit Keeper(std::shared_ptr<const void> object) : object(std::move(object)) {}
        void execute() override {}
        const std::shared_ptr<const void> object;
    };
    compute.addReorderListener(new Keeper(std::move(object)));
}

} // namespace fastnb
