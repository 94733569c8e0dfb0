// What the kernels that compute from a model have in common.
#pragma once

#include "openmm/bridge/force_model.h"
#include "openmm/dispatch/adapter.h"

namespace fastnb {

class ModelKernel : public FastKernel {
public:
    ModelKernel(const KernelRequest &request, StockHabits habits)
        : FastKernel(request.context.getPlatform()),
          model(request.context.getSystem(), request.force, habits) {}

    void getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override {
        model.getPMEParameters(alpha, nx, ny, nz);
    }

    void getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const override {
        model.getLJPMEParameters(alpha, nx, ny, nz);
    }

    void describe(Record &record) override { model.describe(record); }

protected:
    ForceModel model;
};

} // namespace fastnb
