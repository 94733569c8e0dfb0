#include "kernel/program.h"

#include "device/background.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Returns whether all that was written is in the text, which is for free().
static bool close_stream(TextStream *stream) {
    if (!stream->file)
        return false;
    const bool is_whole = !ferror(stream->file);
    return fclose(stream->file) == 0 && is_whole && stream->text;
}

// Frees the text. Without `program` that is all.
static Status finish(ProgramText *text, DeviceProgram **program) {
    const bool has_macros = close_stream(&text->macros), has_code = close_stream(&text->code);
    const char *code = text->code.text;
    const Status status =
        program && has_macros && has_code
            ? device_program_begin(text->config->context, text->macros.text, &code, 1, program)
            : status_fail(STATUS_NO_MEMORY, "out of memory for a kernel's source");
    if (program && status == STATUS_OK && text->config->tuning.early_launch)
        device_program_allow_early_launch(*program);
    free(text->macros.text);
    free(text->code.text);
    return status;
}

// In hexadecimal and without a point, which is exact and the same in every locale.
static void write_real(ProgramText *text, double value) {
    const bool is_double = text->config->precision == PRECISION_DOUBLE;
    const int bits = is_double ? DBL_MANT_DIG : FLT_MANT_DIG;
    int exponent = 0;
    const double mantissa = frexp(is_double || fabs(value) >= FLT_MIN ? value : 0, &exponent);
    (void)fprintf(text->macros.file, "(%s0x%llxp%d%s)", mantissa < 0 ? "-" : "",
                  (unsigned long long)llround(ldexp(fabs(mantissa), bits)), exponent - bits,
                  is_double ? "" : "f");
}

void define_int(ProgramText *text, const char *name, int value) {
    (void)fprintf(text->macros.file, "#define %s %d\n", name, value);
}

void define_reals(ProgramText *text, const char *name, const double *values, int count) {
    (void)fprintf(text->macros.file, "#define %s ", name);
    for (int i = 0; i < count; i++) {
        write_real(text, values[i]);
        (void)fputs(i + 1 < count ? ", " : "\n", text->macros.file);
    }
}

void define_real(ProgramText *text, const char *name, double value) {
    define_reals(text, name, &value, 1);
}

void define_polynomial(ProgramText *text, const char *name, const double *coefficients, int terms) {
    FILE *file = text->macros.file;
    (void)fprintf(file, "#define %s(t) ", name);
    for (int i = 1; i < terms; i++)
        (void)fputs("fma(", file);
    write_real(text, coefficients[terms - 1]);
    for (int i = terms - 2; i >= 0; i--) {
        (void)fputs(", t, ", file);
        write_real(text, coefficients[i]);
        (void)fputs(")", file);
    }
    (void)fputs("\n", file);
}

Status program_start(ProgramText *text, const KernelConfig *config) {
    *text = (ProgramText){.config = config};
    text->macros.file = open_memstream(&text->macros.text, &text->macros.bytes);
    text->code.file = open_memstream(&text->code.text, &text->code.bytes);
    if (!text->macros.file || !text->code.file)
        return finish(text, NULL);
    const DeviceInfo *device = device_info(config->context);
    define_int(text, "CPU_DEVICE", device->is_cpu);
    define_int(text, "HAS_DOUBLES", device->has_fp64);
    define_int(text, "HAS_WARP_PRIMITIVES", device->has_warp_primitives);
    define_int(text, "HAS_DEVICE_FENCE", device->has_device_fence);
    define_int(text, "HAS_PREFETCH", device->has_prefetch);
    define_int(text, "HAS_APPROXIMATE_MATH", device->has_approximate_math);
    define_int(text, "HAS_PREDICATION", device->has_predication);
    define_int(text, "HAS_HALF_PAIRS", device->has_half_pairs);
    define_int(text, "HAS_ASYNC_COPIES", device->has_async_copies);
    define_int(text, "HAS_FLOAT_ATOMICS", device->has_float_atomics);
    define_int(text, "HAS_VECTOR_ATOMICS", device->has_vector_atomics);
    define_int(text, "DOUBLE_PRECISION", config->precision == PRECISION_DOUBLE);
    define_int(text, "MIXED_PRECISION", config->precision == PRECISION_MIXED);
    define_int(text, "FLOAT_SUMS", config->tuning.sums != SUMS_INTEGER);
    define_int(text, "VECTOR_ATOMICS", config->tuning.sums == SUMS_VECTOR);
    define_int(text, "RELAYS_SUMS", config->tuning.relays_sums);
    define_int(text, "EARLY_LAUNCH", config->tuning.early_launch);
    define_int(text, "FUSED_PHASES", config->tuning.fused_phases);
    define_int(text, "PERIODIC", config->is_periodic);
    return STATUS_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the includes
void program_include(ProgramText *text, const KernelFile *file) {
    if (fflush(text->code.file) != 0 || strstr(text->code.text, file->quoted_path))
        return;
    for (const KernelFile *const *included = file->includes; *included; included++)
        program_include(text, *included);
    program_append(text, file->text);
}

void program_append(ProgramText *text, const char *code) {
    (void)fputs(code, text->code.file);
}

Status program_compile(ProgramText *text, const KernelFile *file, const KernelName *kernels,
                       DeviceProgram **program) {
    program_include(text, file);
    DeviceProgram *made = NULL;
    Status status = finish(text, &made);
    for (; status == STATUS_OK && kernels->name; kernels++)
        status = device_program_kernel(made, kernels->name, kernels->kernel);
    device_program_destroy(*program);
    *program = status == STATUS_OK ? made : NULL;
    if (status != STATUS_OK)
        device_program_destroy(made);
    return status;
}
