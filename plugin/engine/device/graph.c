#include "base/memory.h"
#include "device/backend.h"

#include <stdlib.h>

Status device_graph_capture(DeviceStream *stream, Status (*enqueue)(void *), void *argument,
                            DeviceGraph **graph) {
    *graph = NULL;
    DeviceContext *context = stream->context;
    if (!context->info.has_graphs)
        return status_fail(STATUS_UNSUPPORTED, "%s has no graphs", context->info.name);
    TRY(device_run_deferred(context));
    TRY(finish_programs(context));
    DeviceGraph *made = NULL;
    TRY(ALLOCATE(made, 1));
    made->context = context;
    const Status status = context->backend->graph_capture(made, stream, enqueue, argument);
    if (status == STATUS_OK)
        *graph = made;
    else
        free(made);
    return status;
}

Status device_graph_launch(DeviceGraph *graph, DeviceStream *stream) {
    TRY(device_run_deferred(stream->context));
    return graph->context->backend->graph_launch(graph, stream);
}

void device_graph_destroy(DeviceGraph *graph) {
    if (graph)
        graph->context->backend->graph_destroy(graph);
    free(graph);
}
