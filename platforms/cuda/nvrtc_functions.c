#include "cuda/nvrtc_functions.h"

#include <dlfcn.h>
#include <pthread.h>

NvrtcFunctions nvrtc;
static const char *missing;

// From a plugin, RTLD_NEXT searches the plugin's own dependencies and nothing else.
static void *find(const char *name) {
    void *function = dlsym(RTLD_NEXT, name);
    if (!function)
        missing = name;
    return function;
}

static void find_all(void) {
#define FIND(function) *(void **)&nvrtc.function = find(#function);
    NVRTC_FUNCTIONS(FIND)
#undef FIND
}

Status nvrtc_find_functions(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, find_all);
    if (missing)
        return status_fail(STATUS_UNSUPPORTED, "OpenMM's copy of NVRTC has no function %s", missing);
    return STATUS_OK;
}
