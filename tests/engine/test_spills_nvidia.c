// On each generation of NVIDIA's GPUs, the kernels of a plain PME step have possible launch bounds, and the
// hot ones keep their values in registers.
#include "cuda/cuda_compiler.h"
#include "hot_kernels.h"

static int capability;

static Status inspect(DeviceProgram *program, const char *text, DeviceBinary *binary) {
    char *report = NULL, *rest = NULL, kernel[100] = "";
    TRY(cuda_report_resources(text, capability, &report));
    for (char *line = strtok_r(report, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (strstr(line, "warning")) {
            puts(line);
            CHECK(!"the assembler warned");
        }
        (void)sscanf(line, "ptxas info : Function properties for %99s", kernel);
        const char *frame = strstr(line, "stack frame,");
        if (frame)
            note_spills(kernel, strtol(frame + strlen("stack frame,"), NULL, 10));
    }
    free(report);
    return STATUS_OK;
}

static void test_an_impossible_bound_is_a_warning(void) {
    char *report = NULL;
    CHECK_OK(cuda_report_resources("__global__ __launch_bounds__(32, 28) void idle() {}", 75, &report));
    CHECK(strstr(report, "warning"));
    free(report);
}

int main(void) {
    test_an_impossible_bound_is_a_warning();
    static const int CAPABILITIES[] = {75, 80, 86, 89, 90, 100, 120};
    for (size_t i = 0; i < sizeof CAPABILITIES / sizeof *CAPABILITIES; i++) {
        capability = CAPABILITIES[i];
        printf("compute capability %d\n", capability);
        check_hot_kernels(mock_context(mock_gpu(capability), cuda_dialect, inspect));
    }
    return 0;
}
