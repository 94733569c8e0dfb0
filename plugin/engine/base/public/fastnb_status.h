/* The status codes of fastnb's C API. fastnb.h includes this. */
#ifndef FASTNB_STATUS_H
#define FASTNB_STATUS_H

typedef enum fastnb_status {
    FASTNB_OK = 0,
    FASTNB_INVALID = 1,       /* bad input */
    FASTNB_UNSUPPORTED = 2,   /* valid input that this build, platform or device can't compute */
    FASTNB_LIMIT = 3,         /* input past a documented limit */
    FASTNB_NO_MEMORY = 4,     /* on the host or the device */
    FASTNB_DEVICE = 5,        /* the driver or the kernel compiler failed */
    FASTNB_WRONG_VERSION = 6, /* of OpenMM or of an XML format */
    FASTNB_OPENMM = 7         /* OpenMM itself refused or failed */
} fastnb_status;

#endif
