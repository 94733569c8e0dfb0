// The plugin for OpenMM's Reference platform.
#include "reference/reference_kernel.h"
#include "reference/replica_checkpoints.h"

#include <ReferenceKernelFactory.h>

namespace fastnb {

const Adapter pluginAdapter = {
    "Reference",
    false,
    CPU_HOOKS<OpenMM::ReferenceKernelFactory>,
    createStockKernel<OpenMM::ReferenceKernelFactory>,
    createReferenceKernel,
    createStockKernel<OpenMM::ReferenceKernelFactory, OpenMM::CalcCustomNonbondedForceKernel>,
    nullptr,
    createNamedStockKernel<OpenMM::ReferenceKernelFactory>,
    &CHECKPOINT_HOOKS<ReplicaCheckpoints<OpenMM::ReferenceKernelFactory>>};

} // namespace fastnb
