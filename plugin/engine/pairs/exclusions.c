#include "pairs/exclusions.h"

Status exclusions_initialize(Exclusions *exclusions, Owner *owner, const Atoms *atoms, const int *starts,
                             const int *partners) {
    const DeviceType word = {DEVICE_INT32, 1};
    TRY(own_upload(owner, atoms->config, word, (size_t)atoms->count + 1, starts, &exclusions->starts));
    return own_upload(owner, atoms->config, word, (size_t)starts[atoms->count], partners,
                      &exclusions->partners);
}
