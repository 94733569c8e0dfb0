// The kernels of a plain PME step compile for AMD's gfx90a, and the hot ones keep their values in registers.
// Arguments: clang, and the folder of ROCm's device libraries.
#include "hot_kernels.h"
#include "opencl/opencl_backend.h"
#include "opencl/opencl_program.h"

static char command[8192];

static Status inspect(DeviceProgram *program, const char *text, DeviceBinary *binary) {
    FILE *clang = popen(command, "w"); // NOLINT(cert-env33-c)
    CHECK(clang && fputs(text, clang) != EOF && pclose(clang) == 0);
    FILE *assembly = fopen("gfx90a.s", "r");
    CHECK(assembly);
    char line[1024], kernel[100] = "";
    while (fgets(line, sizeof line, assembly)) {
        (void)sscanf(line, " .name: %99s", kernel);
        const char *count = strstr(line, ".vgpr_spill_count:");
        if (count)
            note_spills(kernel, 4 * strtol(count + strlen(".vgpr_spill_count:"), NULL, 10));
    }
    CHECK(fclose(assembly) == 0);
    return STATUS_OK;
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    (void)snprintf(command, sizeof command,
                   "'%s' --rocm-device-lib-path='%s' -target amdgcn-amd-amdhsa -mcpu=gfx90a -O3 %s -S -o "
                   "gfx90a.s -x cl -",
                   argv[1], argv[2], OPENCL_BUILD_OPTIONS);
    check_hot_kernels(mock_context(mock_gpu(0), opencl_backend.dialect, inspect));
    return 0;
}
