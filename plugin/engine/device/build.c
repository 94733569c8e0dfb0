#include "device/build.h"

#include "base/memory.h"
#include "device/background.h"
#include "device/cache.h"
#include "device/compile_clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STACK_BYTES = 64 << 20 }; // a compiler recurses as deep as a generated expression is
enum { MESSAGE_BYTES = 8192 };

struct Build {
    Build *next;
    DeviceContext context; // a copy, since the first user's may go before the others
    int users;
    bool is_done, is_stored;
    Status status;
    DeviceBinary binary;
    char message[MESSAGE_BYTES];
    char text[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static Build *builds;
static int running;
static _Atomic pid_t threads_process; // a fork has none of the threads

static void *compile(void *argument) {
    Build *build = argument;
    build->status = build->context.backend->program_build(&build->context.info, build->text, &build->binary);
    if (build->status != STATUS_OK)
        (void)snprintf(build->message, sizeof build->message, "%s", status_message());
    (void)pthread_mutex_lock(&lock);
    build->is_done = true;
    running--;
    (void)pthread_cond_broadcast(&ended);
    (void)pthread_mutex_unlock(&lock);
    return NULL;
}

// Signals are for the host's own threads.
static bool start_thread(Build *build) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    (void)pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    (void)pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread = 0;
    const bool is_started = pthread_create(&thread, &attributes, compile, build) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    (void)pthread_attr_destroy(&attributes);
    return is_started;
}

// With the lock held.
static Build *find(const DeviceContext *context, const char *text) {
    for (Build *build = builds; build; build = build->next)
        if (strcmp(build->context.toolchain, context->toolchain) == 0 && strcmp(build->text, text) == 0)
            return build;
    return NULL;
}

// With the lock held.
static Status add(const DeviceContext *context, const char *text, Build **build) {
    const size_t text_bytes = strlen(text) + 1;
    TRY(memory_allocate(build, 1, sizeof **build + text_bytes));
    (*build)->next = builds;
    (*build)->context = *context;
    memcpy((*build)->text, text, text_bytes);
    builds = *build;
    running++;
    threads_process = getpid();
    return STATUS_OK;
}

Status build_join(const DeviceContext *context, const char *text, Build **build) {
    (void)pthread_mutex_lock(&lock);
    *build = find(context, text);
    const bool is_first = !*build;
    const Status status = is_first ? add(context, text, build) : STATUS_OK;
    if (*build)
        (*build)->users++;
    (void)pthread_mutex_unlock(&lock);
    if (is_first && *build && !start_thread(*build))
        (void)compile(*build);
    return status;
}

const char *build_text(const Build *build) {
    return build->text;
}

static void await_and_store(Build *build) {
    compile_clock_start();
    (void)pthread_mutex_lock(&lock);
    while (!build->is_done)
        (void)pthread_cond_wait(&ended, &lock);
    const bool is_first = !build->is_stored;
    build->is_stored = true;
    (void)pthread_mutex_unlock(&lock);
    // Not in the compiler's thread: the cache reads the environment, which the host may be changing.
    if (is_first && build->status == STATUS_OK)
        cache_store((CacheKey){.toolchain = build->context.toolchain, .text = build->text}, build->binary);
    compile_clock_stop();
}

Status build_await(Build *build, DeviceBinary *binary) {
    await_and_store(build);
    *binary = build->binary;
    return build->status == STATUS_OK ? STATUS_OK : status_fail(build->status, "%s", build->message);
}

void build_leave(Build *build) {
    if (threads_process != getpid())
        return;
    await_and_store(build);
    (void)pthread_mutex_lock(&lock);
    const bool is_last = --build->users == 0;
    if (is_last) {
        Build **link = &builds;
        while (*link != build)
            link = &(*link)->next;
        *link = build->next;
    }
    (void)pthread_mutex_unlock(&lock);
    if (is_last) {
        free(build->binary.data);
        free(build);
    }
}

void device_await_compilers(void) {
    if (threads_process != getpid())
        return;
    (void)pthread_mutex_lock(&lock);
    while (running > 0)
        (void)pthread_cond_wait(&ended, &lock);
    (void)pthread_mutex_unlock(&lock);
}
