// The one text that a kernel compiler sees.
#pragma once

#include "base/status.h"

#include <stddef.h>

// `defines` may be NULL. `text` is for free().
Status program_text(const char *defines, const char *dialect, const char *const *sources, size_t source_count,
                    char **text);
