// Looks for leaks before any library is unloaded. By default that can come after OpenMM has destroyed its
// registries, depending on the order in which plugins were found, and all that they held then seems lost.
#include <stdlib.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
void __lsan_do_leak_check(void);

__attribute__((constructor)) static void check_for_leaks_at_exit(void) {
    (void)atexit(__lsan_do_leak_check);
}
