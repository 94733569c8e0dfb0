// What is asked of a model.
#pragma once

#include "model/state/state.h"

// The parts of one evaluation.
typedef struct Request {
    Box box;
    bool forces, energy, direct, reciprocal;
    unsigned coupling_groups; // a mask of force groups, for the couplings that have their own
} Request;

typedef enum SourceKind { SOURCE_CHARGE, SOURCE_DISPERSION, SOURCE_KINDS } SourceKind;

// How many of those the request sums in reciprocal space.
static inline int model_source_kinds(const Model *model, const Request *request) {
    return request->reciprocal
               ? method_is_ewald_sum(model->spec.method) + (model->spec.method == METHOD_LJPME)
               : 0;
}
