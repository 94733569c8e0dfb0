#include "device/shared_code.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct SharedCode {
    SharedCode *next;
    const DeviceBackend *backend;
    DeviceHandle context, device, native;
    unsigned long long serial; // OpenMM leaks the programs of a Context that it fails to make
    int users;
    char text[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static SharedCode *loaded;

// With the lock held.
static bool join(DeviceProgram *program, const char *text) {
    const DeviceContext *context = program->context;
    for (SharedCode *code = loaded; code; code = code->next)
        if (code->backend == context->backend && code->context == context->native &&
            code->serial == context->serial && code->device == context->device &&
            strcmp(code->text, text) == 0) {
            code->users++;
            program->code = code;
            program->native = code->native;
            return true;
        }
    return false;
}

bool shared_code_find(DeviceProgram *program, const char *text) {
    (void)pthread_mutex_lock(&lock);
    const bool is_found = join(program, text);
    (void)pthread_mutex_unlock(&lock);
    return is_found;
}

static Status add(DeviceProgram *program, const char *text) {
    const DeviceContext *context = program->context;
    const size_t text_bytes = strlen(text) + 1;
    TRY(memory_allocate(&program->code, 1, sizeof *program->code + text_bytes));
    *program->code = (SharedCode){
        loaded, context->backend, context->native, context->device, program->native, context->serial, 1};
    memcpy(program->code->text, text, text_bytes);
    loaded = program->code;
    return STATUS_OK;
}

Status shared_code_offer(DeviceProgram *program, const char *text) {
    DeviceProgram own = *program;
    (void)pthread_mutex_lock(&lock);
    const bool is_second = join(program, text);
    const Status status = is_second ? STATUS_OK : add(program, text);
    (void)pthread_mutex_unlock(&lock);
    if (is_second || status != STATUS_OK)
        own.context->backend->program_destroy(&own);
    return status;
}

const char *shared_code_text(const DeviceProgram *program) {
    return program->code->text;
}

void shared_code_release(DeviceProgram *program) {
    SharedCode *code = program->code;
    (void)pthread_mutex_lock(&lock);
    const bool is_last = --code->users == 0;
    if (is_last) {
        SharedCode **link = &loaded;
        while (*link != code)
            link = &(*link)->next;
        *link = code->next;
    }
    (void)pthread_mutex_unlock(&lock);
    if (is_last) {
        program->context->backend->program_destroy(program);
        free(code);
    }
}
