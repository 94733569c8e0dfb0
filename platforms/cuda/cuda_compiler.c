#include "cuda/cuda_compiler.h"

#include "base/memory.h"
#include "cuda/nvrtc_functions.h"
#include "device/program_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const OPTIONS[] = {"--ftz=true", "--prec-div=false", "--prec-sqrt=false", "-lineinfo"};
enum { OPTION_COUNT = sizeof OPTIONS / sizeof *OPTIONS };

static Status check(const char *operation, nvrtcResult result) {
    if (result == NVRTC_SUCCESS)
        return STATUS_OK;
    return status_fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? STATUS_NO_MEMORY : STATUS_DEVICE,
                       "%s failed: %s", operation, nvrtc.nvrtcGetErrorString(result));
}

#define CALL(function, ...) check(#function, nvrtc.function(__VA_ARGS__))

// The newest architecture that NVRTC knows and the device can run.
static Status choose_architecture(int capability, int *architecture) {
    int count = 0, *known = NULL;
    TRY(CALL(nvrtcGetNumSupportedArchs, &count));
    TRY(ALLOCATE(known, count));
    const Status status = CALL(nvrtcGetSupportedArchs, known);
    *architecture = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= capability && known[i] > *architecture)
            *architecture = known[i];
    free(known);
    if (status == STATUS_OK && *architecture == 0)
        return status_fail(STATUS_UNSUPPORTED,
                           "compute capability %d.%d is too old for this version of NVRTC", capability / 10,
                           capability % 10);
    return status;
}

// `log` is for free(), after a failure too.
static Status take_log(nvrtcProgram program, char **log) {
    size_t bytes = 0;
    TRY(CALL(nvrtcGetProgramLogSize, program, &bytes));
    TRY(ALLOCATE(*log, bytes + 1));
    return CALL(nvrtcGetProgramLog, program, *log);
}

static Status fail_with_log(nvrtcProgram program, nvrtcResult result) {
    char *log = NULL;
    Status status = take_log(program, &log);
    if (status == STATUS_OK) {
        status = check("nvrtcCompileProgram", result);
        status = status_fail(status, "%s\n%s", status_message(), log);
    }
    free(log);
    return status;
}

// PTX comes with its terminating zero, which the driver needs.
static Status take_binary(nvrtcProgram program, bool is_cubin, DeviceBinary *binary) {
    size_t bytes = 0;
    char *data = NULL;
    TRY(is_cubin ? CALL(nvrtcGetCUBINSize, program, &bytes) : CALL(nvrtcGetPTXSize, program, &bytes));
    TRY(ALLOCATE(data, bytes));
    const Status status = is_cubin ? CALL(nvrtcGetCUBIN, program, data) : CALL(nvrtcGetPTX, program, data);
    if (status == STATUS_OK)
        *binary = (DeviceBinary){.data = data, .bytes = bytes};
    else
        free(data);
    return status;
}

// With `report`, it gives that instead of `binary`.
static Status compile(const char *text, int capability, DeviceBinary *binary, char **report) {
    *binary = (DeviceBinary){0};
    TRY(nvrtc_find_functions());
    int architecture = 0;
    TRY(choose_architecture(capability, &architecture));
    const bool is_cubin = architecture == capability;
    char target[64];
    (void)snprintf(target, sizeof target, "--gpu-architecture=%s_%d", is_cubin ? "sm" : "compute",
                   architecture);
    const char *options[2 + OPTION_COUNT] = {target, [1 + OPTION_COUNT] = "--ptxas-options=-v"};
    memcpy(options + 1, OPTIONS, sizeof OPTIONS);

    nvrtcProgram program = NULL;
    TRY(CALL(nvrtcCreateProgram, &program, text, "fastnb.cu", 0, NULL, NULL));
    const nvrtcResult result =
        nvrtc.nvrtcCompileProgram(program, 1 + OPTION_COUNT + (report != NULL), options);
    Status status = result == NVRTC_SUCCESS ? STATUS_OK : fail_with_log(program, result);
    if (status == STATUS_OK)
        status = report ? take_log(program, report) : take_binary(program, is_cubin, binary);
    (void)nvrtc.nvrtcDestroyProgram(&program);
    return status;
}

Status cuda_compile_text(const char *text, int capability, DeviceBinary *binary) {
    return compile(text, capability, binary, NULL);
}

Status cuda_report_resources(const char *text, int capability, char **report) {
    return compile(text, capability, &(DeviceBinary){0}, report);
}

Status cuda_compile(const char *defines, const char *const *sources, size_t source_count, int capability,
                    DeviceBinary *binary) {
    *binary = (DeviceBinary){0};
    char *text = NULL;
    TRY(program_text(defines, cuda_dialect, sources, source_count, &text));
    const Status status = cuda_compile_text(text, capability, binary);
    free(text);
    return status;
}

static Status get_version(int *major, int *minor) {
    TRY(nvrtc_find_functions());
    return CALL(nvrtcVersion, major, minor);
}

Status cuda_compiler_describe(char *description, size_t size) {
    int major = 0, minor = 0;
    TRY(get_version(&major, &minor));
    size_t length = (size_t)snprintf(description, size, "NVRTC %d.%d", major, minor);
    for (int i = 0; i < OPTION_COUNT && length < size; i++)
        length += (size_t)snprintf(description + length, size - length, " %s", OPTIONS[i]);
    return STATUS_OK;
}

bool cuda_compiler_has_vector_atomics(void) {
    int major = 0, minor = 0;
    return get_version(&major, &minor) == STATUS_OK && (major > 12 || (major == 12 && minor >= 1));
}
