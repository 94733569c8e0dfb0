// The C core, for C++.
#pragma once

#include <cmath> // before the core includes it with C linkage

extern "C" {
#include "model/alchemy/lambda_derivatives.h"
#include "model/alchemy/perturbation.h"
#include "model/model.h"
#include "model/pressure.h"
}

#include "openmm/support/error.h"

#include <openmm/Vec3.h>

#include <memory>
#include <vector>

namespace fastnb {

[[noreturn]] inline void throwFailure(Status status) {
    switch (status) {
    case STATUS_INVALID:
        throw Error(FASTNB_INVALID, status_message());
    case STATUS_UNSUPPORTED:
        throw Error(FASTNB_UNSUPPORTED, status_message());
    case STATUS_LIMIT:
        throw Error(FASTNB_LIMIT, status_message());
    case STATUS_NO_MEMORY:
        throw Error(FASTNB_NO_MEMORY, status_message());
    default:
        throw Error(FASTNB_DEVICE, status_message());
    }
}

inline void check(Status status) {
    if (status != STATUS_OK)
        throwFailure(status);
}

inline Box toBox(const OpenMM::Vec3 vectors[3]) {
    Box box;
    for (int i = 0; i < 3; i++)
        for (int axis = 0; axis < 3; axis++)
            box.vectors[i][axis] = vectors[i][axis];
    return box;
}

inline double *coordinates(std::vector<OpenMM::Vec3> &vectors) {
    static_assert(sizeof(OpenMM::Vec3) == 3 * sizeof(double));
    return reinterpret_cast<double *>(vectors.data());
}

template <auto destroy> struct Destroyer {
    template <class T> void operator()(T *object) const { destroy(object); }
};

template <class T, auto destroy> using Owned = std::unique_ptr<T, Destroyer<destroy>>;

// Calls a function that takes the address of its result last.
template <class T, auto destroy, class Create, class... Arguments>
void create(Owned<T, destroy> &owner, Create function, Arguments... arguments) {
    T *object = nullptr;
    check(function(arguments..., &object));
    owner.reset(object);
}

} // namespace fastnb
