// OpenMM's headers don't name their version, so the build asks the library.
#include <stdio.h>

const char *OpenMM_Platform_getOpenMMVersion(void);

int main(void) {
    return fputs(OpenMM_Platform_getOpenMMVersion(), stdout) < 0;
}
