#include "pairs/exclusions.h"

Status exclusions_initialize(Exclusions *exclusions, const Atoms *atoms, const int *starts,
                             const int *partners) {
    const DeviceType word = {DEVICE_INT32, 1};
    TRY(config_allocate(atoms->config, word, (size_t)atoms->count + 1, &exclusions->starts));
    TRY(config_upload(atoms->config, &exclusions->starts, starts));
    TRY(config_allocate(atoms->config, word, (size_t)starts[atoms->count], &exclusions->partners));
    return config_upload(atoms->config, &exclusions->partners, partners);
}

void exclusions_release(Exclusions *exclusions) {
    device_buffer_free(&exclusions->starts);
    device_buffer_free(&exclusions->partners);
}
