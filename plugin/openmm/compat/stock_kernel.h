// A platform's factory can't be read back once it is replaced, so stock's kernels come from a fresh one.
#pragma once

#include <openmm/internal/ContextImpl.h>
#include <openmm/kernels.h>

#include <memory>

namespace fastnb {

template <class StockFactory, class Kernel = OpenMM::CalcNonbondedForceKernel>
std::unique_ptr<Kernel> createStockKernel(OpenMM::ContextImpl &context) {
    return std::unique_ptr<Kernel>(static_cast<Kernel *>(
        StockFactory().createKernelImpl(Kernel::Name(), context.getPlatform(), context)));
}

} // namespace fastnb
