// See globals.h. The block keeps the variables in local memory, and its first thread carries out the orders.
#include "kernel/prelude.cl"
#include "step/arguments.h"
#include "step/layout.h"

typedef struct Orders {
    struct {
        int action, index;
        precise value;
    } items[MOST_ORDERS];
} Orders;

SIZED_KERNEL(TOTAL_BLOCK, 1)
void follow_orders(PARAMETERS(ORDERS_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED precise globals[GLOBAL_COUNT], sums[SCALAR_COUNT];
    for (int i = LOCAL_ID; i < GLOBAL_COUNT; i += TOTAL_BLOCK)
        globals[i] = stored[i];
    if (LOCAL_ID < SCALAR_COUNT)
        sums[LOCAL_ID] = scalars[LOCAL_ID];
    SYNC_BLOCK();
    NO_UNROLL for (int i = 0; LOCAL_ID == 0 && i < order_count; i++) {
        const int action = orders.items[i].action, index = orders.items[i].index;
        if (action == ORDER_SET)
            globals[index] = orders.items[i].value;
        else if (action == ORDER_RUN)
            run_routine(index, globals, values, tables);
        else
            globals[index] += sums[action - FIRST_ORDER_TO_ADD];
    }
    SYNC_BLOCK();
    for (int i = LOCAL_ID; i < GLOBAL_COUNT; i += TOTAL_BLOCK) {
        stored[i] = globals[i];
        if (mirror)
            mirror[i] = globals[i];
    }
}
