// An ATMForce's Impl waits for the energy of each state in turn. This subclass lets another way be tried
// first where only the forces are wanted.
#pragma once

#include "openmm/compat/change_class.h"

#include <openmm/Kernel.h>
#include <openmm/internal/ATMForceImpl.h>

#include <malloc.h>

#include <cstddef>
#include <typeinfo>
#include <vector>

namespace fastnb {

// An explicit instantiation may name private members.
template <auto member> struct TransferAccess {
    friend OpenMM::Kernel &kernelIn(OpenMM::ATMForceImpl &impl) { return impl.*member; }
};
template struct TransferAccess<&OpenMM::ATMForceImpl::kernel>;

OpenMM::Kernel &kernelIn(OpenMM::ATMForceImpl &impl);

// `addForces` says whether it has done so.
template <bool (*addForces)(OpenMM::ContextImpl &, OpenMM::ATMForceImpl &)>
class TransferImpl : public OpenMM::ATMForceImpl {
public:
    using ATMForceImpl::ATMForceImpl;

    // Without a size, since OpenMM allocated the object, and ours would be too small.
    // NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp)
    static void operator delete(void *object) { ::operator delete(object); }

    // Null unless it is OpenMM's own.
    static OpenMM::ATMForceImpl *adopt(OpenMM::ForceImpl &impl) {
        if (typeid(impl) != typeid(OpenMM::ATMForceImpl))
            return nullptr;
        auto &transfer = static_cast<OpenMM::ATMForceImpl &>(impl);
        // OpenMM's own build gives its expressions a compiler, so the class is larger than its header says.
        std::vector<std::max_align_t> room(malloc_usable_size(&transfer) / sizeof(std::max_align_t) + 1);
        const auto *const example = ::new (room.data()) TransferImpl(transfer.getOwner());
        changeClass(transfer, *example);
        example->~TransferImpl();
        return &transfer;
    }

    double calcForcesAndEnergy(OpenMM::ContextImpl &context, bool forces, bool energy, int groups) override {
        const bool isSelected = (unsigned(groups) >> getOwner().getForceGroup() & 1) != 0;
        return isSelected && forces && !energy && addForces(context, *this)
                   ? 0
                   : ATMForceImpl::calcForcesAndEnergy(context, forces, energy, groups);
    }
};

} // namespace fastnb
