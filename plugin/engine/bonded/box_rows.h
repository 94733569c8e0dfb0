// Keeps the box in a buffer, for periodic terms. A plan can't hold a kernel that takes the box by value.
#pragma once

#include "base/box.h"
#include "bonded/layout.h"
#include "kernel/config.h"

typedef struct BoxRows BoxRows;

// `buffer` has BOX_ROWS rows of four reals. It and the configuration must outlive the result.
Status box_rows_create(const KernelConfig *config, const DeviceBuffer *buffer, BoxRows **rows);
void box_rows_destroy(BoxRows *rows);

// In order on OpenMM's stream, without a wait. It costs nothing if the box is the same as last time.
Status box_rows_follow(BoxRows *rows, const Box *box);
