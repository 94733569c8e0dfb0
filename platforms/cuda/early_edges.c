#include "cuda/early_edges.h"

#include <cudaTypedefs.h>
#include <pthread.h>

#define FIRST_VERSION 12030

#if CUDA_VERSION >= FIRST_VERSION

enum { MOST_EDGES = 16 }; // a plan has fewer streams

// Older drivers lack these, and must still be able to load the library.
static PFN_cuStreamGetCaptureInfo_v12030 get_capture;
static PFN_cuStreamUpdateCaptureDependencies_v12030 update_capture;

static void find_functions(void) {
    (void)cuGetProcAddress("cuStreamGetCaptureInfo", (void **)&get_capture, FIRST_VERSION, 0, NULL);
    (void)cuGetProcAddress("cuStreamUpdateCaptureDependencies", (void **)&update_capture, FIRST_VERSION, 0,
                           NULL);
}

bool early_edges_exist(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int driver = 0;
    return cuDriverGetVersion(&driver) == CUDA_SUCCESS && driver >= FIRST_VERSION &&
           pthread_once(&once, find_functions) == 0 && get_capture && update_capture;
}

CUresult early_edges_allow(CUstream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUgraphNode *latest = NULL;
    const CUgraphEdgeData *plain = NULL;
    size_t count = 0;
    CUresult result = get_capture(stream, &status, NULL, NULL, &latest, &plain, &count);
    if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE || count == 0 || count > MOST_EDGES)
        return result;
    CUgraphNode nodes[MOST_EDGES];
    CUgraphEdgeData edges[MOST_EDGES] = {0};
    for (size_t i = 0; i < count && result == CUDA_SUCCESS; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        result = cuGraphNodeGetType(nodes[i] = latest[i], &type);
        if (type == CU_GRAPH_NODE_TYPE_KERNEL)
            edges[i] = (CUgraphEdgeData){.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                         .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    }
    return result == CUDA_SUCCESS
               ? update_capture(stream, nodes, edges, count, CU_STREAM_SET_CAPTURE_DEPENDENCIES)
               : result;
}

#else

bool early_edges_exist(void) {
    return false;
}

CUresult early_edges_allow(CUstream stream) {
    (void)stream;
    return CUDA_SUCCESS;
}

#endif
