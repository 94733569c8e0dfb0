// Programs of one text on one of the driver's contexts share their loaded code. Replicas that run side by
// side then find each other's instructions in the GPU's caches. Any thread may call these.
#pragma once

#include "device/backend.h"

// Gives the program the code that is loaded already, if there is any.
bool shared_code_find(DeviceProgram *program, const char *text);

// Offers the program's code to later ones. If another thread was quicker, the program gets that one's
// instead. It frees the code if it fails.
Status shared_code_offer(DeviceProgram *program, const char *text);

// After either of those.
const char *shared_code_text(const DeviceProgram *program);
// The last program frees the code.
void shared_code_release(DeviceProgram *program);
