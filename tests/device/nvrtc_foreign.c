// A plugin compiles with the NVRTC that it depends on, though its host has made another one global, as
// PyTorch does.
#include "support/check.h"

#include <dlfcn.h>
#include <stdbool.h>

__attribute__((visibility("default"))) int nvrtcVersion(int *major, int *minor);
__attribute__((visibility("default"))) int nvrtcCompileProgram(void *program, int count,
                                                               const char *const *options);

static int foreign_calls;

int nvrtcVersion(int *major, int *minor) {
    foreign_calls++;
    *major = *minor = 0;
    return 0;
}

int nvrtcCompileProgram(void *program, int count, const char *const *options) {
    (void)program, (void)count, (void)options;
    foreign_calls++;
    return 1;
}

int main(void) {
    CHECK(dlsym(dlopen(NULL, RTLD_LAZY), "nvrtcVersion"));

    // With the flags that OpenMM gives its plugins.
    void *plugin = dlopen(PLUGIN, RTLD_LAZY | RTLD_GLOBAL);
    CHECK(plugin);
    bool (*compile_and_describe)(char *, size_t) = NULL;
    *(void **)&compile_and_describe = dlsym(plugin, "compile_and_describe");
    CHECK(compile_and_describe);

    char description[256];
    const bool has_compiled = compile_and_describe(description, sizeof description);
    CHECK(foreign_calls == 0);
    CHECK(has_compiled && strstr(description, "NVRTC 1"));
    return 0;
}
