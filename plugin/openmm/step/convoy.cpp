#include "openmm/step/convoy.h"

extern "C" {
#include "step/convoy.h"
}

#include <algorithm>

namespace fastnb {
namespace {

class GpuConvoy final : public Convoy {
public:
    GpuConvoy(const StepDevice &device, std::vector<StepQueue *> given)
        : device(device), queues(std::move(given)) {
        std::for_each(queues.begin(), queues.end(), convoy_enter);
    }
    GpuConvoy(const GpuConvoy &) = delete;
    GpuConvoy &operator=(const GpuConvoy &) = delete;

    ~GpuConvoy() override {
        const DeviceSelector selector(device.compute());
        for (StepQueue *const queue : queues)
            (void)convoy_leave(queue); // after a failure that has been reported
    }

    void advance(const std::function<void()> &stepEach) override {
        const DeviceSelector selector(device.compute()); // once for all
        stepEach();
        if (++rounds % LARGEST_BATCH == 0)
            launch();
    }

    void finish() override {
        launch();
        for (StepQueue *const queue : queues)
            device.call(convoy_leave, queue);
    }

private:
    void launch() { device.call(convoy_launch, queues.data(), int(queues.size())); }

    const StepDevice &device;
    std::vector<StepQueue *> queues;
    int rounds = 0;
};

} // namespace

std::unique_ptr<Convoy> createConvoy(const StepDevice &device, std::vector<StepQueue *> queues) {
    return std::make_unique<GpuConvoy>(device, std::move(queues));
}

} // namespace fastnb
