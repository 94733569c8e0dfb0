// From OpenMM 8.6, a barostat's kernel is given shears beside the three scale factors.
#pragma once

#include <openmm/kernels.h>

#include <array>

namespace fastnb {

// xx, yy, zz, xy, xz and yz.
using Scales = std::array<double, 6>;

class ShearingBarostatKernel : public OpenMM::ApplyMonteCarloBarostatKernel {
public:
    explicit ShearingBarostatKernel(const OpenMM::Platform &platform)
        : ApplyMonteCarloBarostatKernel(Name(), platform) {}

#if OPENMM_HAS_SHEARS
    void scaleCoordinates(OpenMM::ContextImpl &context, double x, double y, double z, double xy, double xz,
                          double yz) final {
        scale(context, {x, y, z, xy, xz, yz});
    }
#else
    void scaleCoordinates(OpenMM::ContextImpl &context, double x, double y, double z) final {
        scale(context, {x, y, z, 0, 0, 0});
    }
#endif

protected:
    virtual void scale(OpenMM::ContextImpl &context, const Scales &scales) = 0;

    static void passOn(ApplyMonteCarloBarostatKernel &kernel, OpenMM::ContextImpl &context,
                       const Scales &by) {
#if OPENMM_HAS_SHEARS
        kernel.scaleCoordinates(context, by[0], by[1], by[2], by[3], by[4], by[5]);
#else
        kernel.scaleCoordinates(context, by[0], by[1], by[2]);
#endif
    }
};

} // namespace fastnb
