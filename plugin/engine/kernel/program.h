// Puts a program's text together from macros, kernel files and generated code, and compiles it.
#pragma once

#include "kernel/config.h"
#include "kernel/kernel_file.h"

#include <stdio.h>

typedef struct TextStream {
    FILE *file;
    char *text;
    size_t bytes;
} TextStream;

// The macros come before the dialect, and the code after it.
typedef struct ProgramText {
    const KernelConfig *config;
    TextStream macros, code;
} ProgramText;

// With the configuration's macros. After a success, program_compile must follow: it frees the text, and
// reports any failure of the calls between.
Status program_start(ProgramText *text, const KernelConfig *config);

void define_int(ProgramText *text, const char *name, int value);
void define_real(ProgramText *text, const char *name, double value);
// With commas between them.
void define_reals(ProgramText *text, const char *name, const double *values, int count);
// A macro of `t`, in Horner's form.
void define_polynomial(ProgramText *text, const char *name, const double *coefficients, int terms);

// Adds the file after those that it includes, each unless the program has it already.
void program_include(ProgramText *text, const KernelFile *file);
void program_append(ProgramText *text, const char *code);

typedef struct KernelName {
    const char *name;
    DeviceKernel **kernel;
} KernelName;

// Includes `file` last, and replaces `*program`. The list of kernels ends with a null name.
Status program_compile(ProgramText *text, const KernelFile *file, const KernelName *kernels,
                       DeviceProgram **program);
