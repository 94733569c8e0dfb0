// What the C functions share: the barrier to exceptions, and checks of their pointers.
#pragma once

#include "fastnb.h"
#include "openmm/compat/version.h"
#include "openmm/support/error.h"

#include <new>

namespace fastnb {

// Keeps the message for fastnb_error_message.
fastnb_status fail(fastnb_status status, const char *message);

// The one barrier between exceptions and C.
template <class Action> fastnb_status guard(Action action) noexcept {
    try {
        checkOpenMMVersion();
        action();
        return FASTNB_OK;
    } catch (const Error &error) {
        return fail(error.status, error.what());
    } catch (const std::bad_alloc &) {
        return fail(FASTNB_NO_MEMORY, "out of host memory");
    } catch (const std::exception &error) {
        return fail(FASTNB_OPENMM, error.what());
    } catch (...) {
        return fail(FASTNB_OPENMM, "an exception of unknown type");
    }
}

template <class T> T &required(T *pointer, const char *name) {
    if (pointer == nullptr)
        throw Error(FASTNB_INVALID, std::string("the argument '") + name + "' is NULL");
    return *pointer;
}

// OpenMM's C handles point to its C++ objects.
template <class T, class Handle> T &unwrap(Handle *handle, const char *name) {
    return required(reinterpret_cast<T *>(handle), name);
}

// Leaves NULL there unless the call succeeds.
template <class T> T *&cleared(T **result, const char *name) {
    return required(result, name) = nullptr;
}

} // namespace fastnb
