// Values that come with a launch, and so need no copy.
#include "kernel/prelude.cl"
#include "step/layout.h"

typedef struct CarriedValues {
    precise items[CARRIED_VALUES];
} CarriedValues;
