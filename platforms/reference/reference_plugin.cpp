// The plugin for OpenMM's Reference platform.
#include "reference/reference_kernel.h"

#include <ReferenceKernelFactory.h>

namespace fastnb {

const Adapter pluginAdapter = {
    "Reference",
    false,
    CPU_HOOKS<OpenMM::ReferenceKernelFactory>,
    createStockKernel<OpenMM::ReferenceKernelFactory>,
    createReferenceKernel,
    createStockKernel<OpenMM::ReferenceKernelFactory, OpenMM::CalcCustomNonbondedForceKernel>};

} // namespace fastnb
