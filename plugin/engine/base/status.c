#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 8192 }; // room for a compiler log

static _Thread_local char message[MESSAGE_SIZE];

Status status_fail(Status status, const char *format, ...) {
    char formatted[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    memcpy(message, formatted, strlen(formatted) + 1);
    return status;
}

const char *status_message(void) {
    return message;
}
