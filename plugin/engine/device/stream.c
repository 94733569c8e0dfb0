#include "base/memory.h"
#include "device/backend.h"

#include <stdlib.h>

// Takes over `opened`, and releases it on failure.
static Status stream_finish(DeviceStream opened, DeviceStream **stream) {
    DeviceContext *context = opened.context;
    const Status status = memory_allocate(stream, 1, sizeof opened);
    if (status != STATUS_OK) {
        context->backend->stream_destroy(&opened);
        return status;
    }
    opened.next = context->streams;
    **stream = opened;
    context->streams = *stream;
    return STATUS_OK;
}

Status device_stream_create(DeviceContext *context, DevicePriority priority, DeviceStream **stream) {
    *stream = NULL;
    DeviceStream opened = {.context = context, .owned = true};
    TRY(context->backend->stream_create(&opened, priority));
    return stream_finish(opened, stream);
}

Status device_stream_adopt(DeviceContext *context, DeviceHandle native, DeviceStream **stream) {
    *stream = NULL;
    DeviceStream opened = {.context = context, .native = native};
    TRY(context->backend->stream_adopt(&opened));
    return stream_finish(opened, stream);
}

void device_stream_destroy(DeviceStream *stream) {
    if (!stream)
        return;
    DeviceStream **link = &stream->context->streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    stream->context->backend->stream_destroy(stream);
    free(stream);
}

DeviceHandle device_stream_native(const DeviceStream *stream) {
    return stream->native;
}

Status device_stream_flush(DeviceStream *stream) {
    TRY(device_run_deferred(stream->context));
    return stream->context->backend->stream_flush(stream);
}

Status device_stream_synchronize(DeviceStream *stream) {
    TRY(device_run_deferred(stream->context));
    return stream->context->backend->stream_synchronize(stream);
}

Status device_stream_query(DeviceStream *stream, bool *idle) {
    TRY(device_run_deferred(stream->context));
    return stream->context->backend->stream_query(stream, idle);
}

Status device_stream_wait(DeviceStream *stream, DeviceEvent *event) {
    TRY(device_run_deferred(stream->context));
    return event->recorded ? stream->context->backend->stream_wait(stream, event) : STATUS_OK;
}

Status device_stream_trail(DeviceStream *stream) {
    const DeviceBackend *backend = stream->context->backend;
    TRY(backend->stream_trail ? backend->stream_trail(stream) : STATUS_OK);
    stream->trails = true;
    return STATUS_OK;
}
