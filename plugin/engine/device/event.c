#include "base/memory.h"
#include "device/backend.h"

#include <stdlib.h>

Status device_event_create(DeviceContext *context, bool timed, DeviceEvent **event) {
    *event = NULL;
    DeviceEvent *made = NULL;
    TRY(ALLOCATE(made, 1));
    *made = (DeviceEvent){.context = context, .timed = timed};
    const Status status = context->backend->event_create(made);
    if (status == STATUS_OK)
        *event = made;
    else
        free(made);
    return status;
}

void device_event_destroy(DeviceEvent *event) {
    if (event)
        event->context->backend->event_destroy(event);
    free(event);
}

Status device_event_record(DeviceEvent *event, DeviceStream *stream) {
    TRY(device_run_deferred(stream->context));
    TRY(event->context->backend->event_record(event, stream));
    event->recorded = true;
    return STATUS_OK;
}

Status device_event_synchronize(DeviceEvent *event) {
    return event->recorded ? event->context->backend->event_synchronize(event) : STATUS_OK;
}

Status device_event_query(DeviceEvent *event, bool *done) {
    *done = true;
    return event->recorded ? event->context->backend->event_query(event, done) : STATUS_OK;
}

Status device_event_elapsed(DeviceEvent *start, DeviceEvent *end, double *microseconds) {
    if (!start->timed || !end->timed)
        return status_fail(STATUS_INVALID, "elapsed time needs timed events");
    if (!start->recorded || !end->recorded)
        return status_fail(STATUS_INVALID, "elapsed time needs recorded events");
    TRY(device_event_synchronize(end));
    TRY(device_event_synchronize(start)); // it may be on another stream
    return start->context->backend->event_elapsed(start, end, microseconds);
}
