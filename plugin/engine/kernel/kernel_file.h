// A file of kernel source in the library; see fastnb_embed_kernel_files in cmake/embed.cmake.
#pragma once

typedef struct KernelFile {
    const char *quoted_path;                  // as in the #line directive that opens the text
    const char *text;                         // without its #include lines
    const struct KernelFile *const *includes; // up to a NULL
} KernelFile;
