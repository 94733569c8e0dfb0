#include "atoms/target.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

extern const char common_kernel_source[];

DeviceType target_real(const Target *target, int width) {
    return (DeviceType){target->precision == PRECISION_DOUBLE ? DEVICE_DOUBLE : DEVICE_FLOAT, width};
}

DeviceType target_wide(const Target *target) {
    return (DeviceType){target->precision == PRECISION_SINGLE ? DEVICE_FLOAT : DEVICE_DOUBLE, 1};
}

Status target_allocate(const Target *target, DeviceType type, size_t size, DeviceBuffer *buffer) {
    device_buffer_free(buffer);
    TRY(device_buffer_allocate(target->context, type, size, buffer));
    return device_buffer_clear(buffer, 0, size, target->stream);
}

Status target_upload(const Target *target, const DeviceBuffer *buffer, const void *values) {
    return device_copy_to(
        buffer, values, (DeviceCopy){.stream = target->stream, .type = buffer->type, .count = buffer->size});
}

void narrow_in_place(void *doubles, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double value = 0;
        memcpy(&value, (char *)doubles + i * sizeof value, sizeof value);
        const float narrow = (float)value;
        memcpy((char *)doubles + i * sizeof narrow, &narrow, sizeof narrow);
    }
}

void widen_in_place(void *floats, size_t count) {
    for (size_t i = count; i-- > 0;) {
        float value = 0;
        memcpy(&value, (char *)floats + i * sizeof value, sizeof value);
        const double wide = value;
        memcpy((char *)floats + i * sizeof wide, &wide, sizeof wide);
    }
}

static const void *as_reals(const Target *target, double *values, size_t count) {
    if (target->precision != PRECISION_DOUBLE)
        narrow_in_place(values, count);
    return values;
}

Status download_reals(const DeviceBuffer *buffer, DeviceStream *stream, double *values) {
    TRY(device_copy_from(buffer, values,
                         (DeviceCopy){.stream = stream, .type = buffer->type, .count = buffer->size}));
    if (buffer->type.scalar == DEVICE_FLOAT)
        widen_in_place(values, buffer->size * (size_t)buffer->type.width);
    return STATUS_OK;
}

Status target_create_table(const Target *target, int width, size_t size, double *values, DeviceTable *table) {
    device_table_destroy(table);
    return device_table_create(target->context, target_real(target, width), size,
                               as_reals(target, values, size * (size_t)width), target->stream, table);
}

// The text has room for every macro that this library defines.
__attribute__((format(printf, 2, 3))) static void append(Defines *defines, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(defines->text + defines->length, sizeof defines->text - defines->length, format,
                    arguments);
    va_end(arguments);
    defines->length += strlen(defines->text + defines->length);
}

// In hexadecimal and without a point, which is exact and the same in every locale.
static void append_real(Defines *defines, double value) {
    const bool is_double = defines->target->precision == PRECISION_DOUBLE;
    const int bits = is_double ? DBL_MANT_DIG : FLT_MANT_DIG;
    int exponent = 0;
    const double mantissa = frexp(is_double || fabs(value) >= FLT_MIN ? value : 0, &exponent);
    append(defines, "(%s0x%llxp%d%s)", mantissa < 0 ? "-" : "",
           (unsigned long long)llround(ldexp(fabs(mantissa), bits)), exponent - bits, is_double ? "" : "f");
}

void define_int(Defines *defines, const char *name, int value) {
    append(defines, "#define %s %d\n", name, value);
}

void define_real(Defines *defines, const char *name, double value) {
    append(defines, "#define %s ", name);
    append_real(defines, value);
    append(defines, "\n");
}

void define_polynomial(Defines *defines, const char *name, const double *coefficients, int terms) {
    append(defines, "#define %s(t) ", name);
    for (int i = 1; i < terms; i++)
        append(defines, "fma(");
    append_real(defines, coefficients[terms - 1]);
    for (int i = terms - 2; i >= 0; i--) {
        append(defines, ", t, ");
        append_real(defines, coefficients[i]);
        append(defines, ")");
    }
    append(defines, "\n");
}

void defines_start(Defines *defines, const Target *target) {
    defines->target = target;
    defines->length = 0;
    define_int(defines, "DOUBLE_PRECISION", target->precision == PRECISION_DOUBLE);
    define_int(defines, "MIXED_PRECISION", target->precision == PRECISION_MIXED);
    define_int(defines, "NVIDIA", device_info(target->context)->nvidia_capability > 0);
    define_int(defines, "CPU_DEVICE", device_info(target->context)->is_cpu);
    define_int(defines, "FLOAT_SUMS", target->tuning.sums != SUMS_INTEGER);
    define_int(defines, "VECTOR_ATOMICS", target->tuning.sums == SUMS_VECTOR);
    define_int(defines, "FUSED_PHASES", target->tuning.fused_phases);
    define_int(defines, "PERIODIC", target_is_periodic(target));
    define_real(defines, "COULOMB_CONSTANT", target->model->coulomb_constant);
    define_int(defines, "MIXING", (int)target->model->spec.additions.mixing);
    define_int(defines, "GEOMETRIC_MIXING", MIXING_GEOMETRIC);
    define_int(defines, "TABLE_MIXING", MIXING_TABLE);
}

Status defines_compile(const Defines *defines, const char *source, const KernelName *kernels,
                       DeviceProgram **program) {
    const char *sources[] = {common_kernel_source, source};
    device_program_destroy(*program);
    *program = NULL;
    TRY(device_program_create(defines->target->context, defines->text, sources, 2, program));
    for (; kernels->name; kernels++)
        TRY(device_program_kernel(*program, kernels->name, kernels->kernel));
    return STATUS_OK;
}
