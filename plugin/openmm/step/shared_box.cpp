#include "openmm/step/shared_box.h"

#include "openmm/compat/bonded_sources.h"

namespace fastnb {

OpenMM::ComputeArray &SharedBox::array() {
    OpenMM::ComputeContext &compute = device.compute();
    if (!values.isInitialized()) {
        const DeviceSelector selector(compute);
        const int realBytes = compute.getUseDoublePrecision() ? sizeof(double) : sizeof(float);
        values.initialize(compute, BOX_ROWS, 4 * realBytes, "boxRows");
    }
    return values;
}

DeviceBuffer SharedBox::buffer() {
    if (!values.isInitialized())
        return {};
    return GpuEngine::of(device.context)->link(0).borrow(values, config_real(device.config(), 4));
}

void SharedBox::shareWithStock() {
    if (device.stockTermsArePeriodic)
        readBoxFromRows(device.compute().getBondedUtilities(), array());
}

void SharedBox::follow() {
    if (!values.isInitialized())
        return;
    if (rows.get() == nullptr) {
        const DeviceBuffer borrowed = buffer();
        rows.create(box_rows_create, device.config(), &borrowed);
    }
    const Box box = device.runtime().box();
    device.call(box_rows_follow, rows.get(), &box);
}

} // namespace fastnb
