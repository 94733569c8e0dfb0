// A plugin that holds the CUDA compiler and, like the real one, has NVRTC among its dependencies.
#include "cuda/cuda_compiler.h"

#include <stdlib.h>

__attribute__((visibility("default"))) bool compile_and_describe(char *description, size_t size);

bool compile_and_describe(char *description, size_t size) {
    DeviceBinary binary;
    const Status status = cuda_compile_text("extern \"C\" __global__ void nothing() {}", 80, &binary);
    free(binary.data);
    return status == STATUS_OK && cuda_compiler_describe(description, size) == STATUS_OK;
}
