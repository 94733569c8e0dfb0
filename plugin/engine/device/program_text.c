#include "device/program_text.h"

#include "base/memory.h"

#include <string.h>

static char *append_line(char *end, const char *line) {
    return stpcpy(stpcpy(end, line), "\n");
}

Status program_text(const char *defines, const char *dialect, const char *const *sources, size_t source_count,
                    char **text) {
    if (!defines)
        defines = "";
    size_t length = strlen(defines) + 1 + strlen(dialect) + 1;
    for (size_t i = 0; i < source_count; i++)
        length += strlen(sources[i]) + 1;
    TRY(ALLOCATE(*text, length + 1));
    char *end = append_line(append_line(*text, defines), dialect);
    for (size_t i = 0; i < source_count; i++)
        end = append_line(end, sources[i]);
    return STATUS_OK;
}
