// Compiled programs on disk, in $FASTNB_CACHE_DIR, else $XDG_CACHE_HOME/fastnb, else ~/.cache/fastnb.
// The cache only saves time: a damaged entry is a miss, and a failed write is dropped.
#pragma once

#include "device/backend.h"

typedef struct CacheKey {
    const char *toolchain;
    const char *text;
} CacheKey;

// Leaves `binary` empty on a miss. Fails only for want of memory.
Status cache_load(CacheKey key, DeviceBinary *binary);
void cache_store(CacheKey key, DeviceBinary binary);
