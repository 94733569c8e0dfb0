// OpenMM's CUDA platform compiles with fast math, except for a linked Context, and has no call to change
// that. For one source file only, since it holds an explicit instantiation.
#pragma once

#include <CudaContext.h>

#include <string>

namespace fastnb {
namespace linked_cuda_options {

// An explicit instantiation may name a private member, so the compiler checks its name and type.
using Member = std::string OpenMM::CudaContext::*;
Member defaultOptions();

template <Member member> struct Access {
    friend Member defaultOptions() { return member; }
};
template struct Access<&OpenMM::CudaContext::defaultOptimizationOptions>;

} // namespace linked_cuda_options

// The kernels that OpenMM compiles from now on round as those of a lone Context do.
inline void compileAsLoneContext(OpenMM::CudaContext &compute) {
    compute.*linked_cuda_options::defaultOptions() = "--use_fast_math";
}

} // namespace fastnb
