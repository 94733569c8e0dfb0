#include "bonded/arguments.h"
#include "kernel/prelude.cl"

typedef struct BoxValues {
    mixed rows[BOX_ROWS][3];
} BoxValues;

// One thread does all of it.
KERNEL void set_box_rows(PARAMETERS(BOX_ROWS_ARGUMENTS)) {
    AWAIT_INPUTS();
    for (int i = 0; i < BOX_ROWS; i++)
        rows[i] = with_w(make_real3((real)box.rows[i][0], (real)box.rows[i][1], (real)box.rows[i][2]), 0);
}
