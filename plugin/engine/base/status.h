// How the C core reports failure: a code, and a message kept for the calling thread.
#pragma once

typedef enum Status {
    STATUS_OK,
    STATUS_INVALID,     // bad input
    STATUS_UNSUPPORTED, // valid input that this build or device can't compute
    STATUS_LIMIT,       // input past a documented limit
    STATUS_NO_MEMORY,   // on the host or the device
    STATUS_DEVICE,      // the driver or the kernel compiler failed
} Status;

// Records the message and returns `status`. The arguments may include status_message().
Status status_fail(Status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

// The message of this thread's latest failure.
const char *status_message(void);

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        const Status tried = (call);                                                                         \
        if (tried != STATUS_OK)                                                                              \
            return tried;                                                                                    \
    } while (0)
