#include "step/partial_sums.h"

Status partial_sums_initialize(PartialSums *sums, const KernelConfig *config, size_t blocks) {
    sums->config = config;
    TRY(config_allocate(config, config_mixed(config), blocks, &sums->buffer));
    return device_pinned_allocate(config->context, blocks * sizeof(double), &sums->arrived);
}

void partial_sums_release(PartialSums *sums) {
    device_pinned_free(&sums->arrived);
    device_buffer_free(&sums->buffer);
}

Status partial_sums_send(const PartialSums *sums, DeviceStream *stream) {
    const DeviceCopy copy = {
        .stream = stream, .type = sums->buffer.type, .count = sums->buffer.size, .asynchronous = true};
    return device_copy_from(&sums->buffer, sums->arrived.data, copy);
}

Status partial_sums_receive(const PartialSums *sums, double *total) {
    TRY(device_stream_synchronize(sums->config->stream));
    const float *floats = sums->arrived.data;
    const double *doubles = sums->arrived.data;
    *total = 0;
    for (size_t i = 0; i < sums->buffer.size; i++)
        *total += sums->buffer.type.scalar == DEVICE_FLOAT ? floats[i] : doubles[i];
    return STATUS_OK;
}
