// A platform's factory can't be read back once it is replaced, so stock's kernels come from a fresh one.
#pragma once

#include <openmm/internal/ContextImpl.h>
#include <openmm/kernels.h>

#include <memory>

namespace fastnb {

template <class StockFactory>
std::unique_ptr<OpenMM::CalcNonbondedForceKernel> createStockKernel(OpenMM::ContextImpl &context) {
    using OpenMM::CalcNonbondedForceKernel;
    return std::unique_ptr<CalcNonbondedForceKernel>(static_cast<CalcNonbondedForceKernel *>(
        StockFactory().createKernelImpl(CalcNonbondedForceKernel::Name(), context.getPlatform(), context)));
}

} // namespace fastnb
