// OpenMM's FFT library, for meshes that our own transform can't take.
#pragma once

#include "device/device.h"

typedef struct FftPlan {
    void *handle;
    // Borrowed from the provider. `real` has scalar elements, with z fastest. `spectrum` has pairs, with
    // size[2] / 2 + 1 of them along z.
    DeviceBuffer real, spectrum;
} FftPlan;

typedef struct FftProvider {
    void *provider;
    Status (*create)(void *provider, const int size[3], FftPlan *plan);
    // Unnormalised; may destroy its input.
    Status (*execute)(void *handle, bool forward, DeviceStream *stream);
    void (*destroy)(void *handle);
} FftProvider;
