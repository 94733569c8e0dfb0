// A platform's factory can't be read back once it is replaced, so stock's kernels come from a fresh one.
#pragma once

#include <openmm/internal/ContextImpl.h>
#include <openmm/kernels.h>

#include <memory>

namespace fastnb {

// The caller owns it.
template <class StockFactory>
OpenMM::KernelImpl *createNamedStockKernel(const std::string &name, OpenMM::ContextImpl &context) {
    return StockFactory().createKernelImpl(name, context.getPlatform(), context);
}

template <class StockFactory, class Kernel = OpenMM::CalcNonbondedForceKernel>
std::unique_ptr<Kernel> createStockKernel(OpenMM::ContextImpl &context) {
    return std::unique_ptr<Kernel>(
        static_cast<Kernel *>(createNamedStockKernel<StockFactory>(Kernel::Name(), context)));
}

} // namespace fastnb
