#include "model/validation/validate_alchemy.h"

#include "model/validation/validate_additions.h"

#include <string.h>

static Status validate_subset(const char *what, int index, int subset) {
    if (subset < 0 || subset >= MODEL_MAX_SUBSETS)
        return status_fail(STATUS_INVALID, "%s %d has the subset %d, but subsets go from 0 to %d", what,
                           index, subset, MODEL_MAX_SUBSETS - 1);
    return STATUS_OK;
}

static Status validate_coupling(const ModelSpec *spec, int index) {
    const Alchemy *alchemy = &spec->alchemy;
    const Coupling *coupling = &alchemy->couplings[index];
    TRY(validate_subset("coupling", index, coupling->subsets[0]));
    TRY(validate_subset("coupling", index, coupling->subsets[1]));
    if ((unsigned)coupling->kind > SOFT_CORE_GAPSYS || coupling->group < DIRECT_GROUP ||
        coupling->group > LAST_GROUP)
        return status_fail(STATUS_INVALID, "coupling %d has an unknown soft core or force group", index);
    for (int knob = 0; knob < KNOB_COUNT; knob++) {
        const int global = coupling->globals[knob];
        if (global < NO_GLOBAL || global >= spec->global_count)
            return status_fail(STATUS_INVALID, "coupling %d uses global parameter %d, but there are only %d",
                               index, global, spec->global_count);
        for (int i = 0; knob >= KNOB_ALPHA && i < alchemy->derivative_count; i++)
            if (alchemy->derivatives[i] == global)
                return status_fail(
                    STATUS_UNSUPPORTED,
                    "derivative %d is by the alpha or an exponent of the soft core of coupling %d; "
                    "only its scale and its interpolation have derivatives",
                    i, index);
    }
    for (int other = 0; other < index; other++) {
        const int *a = coupling->subsets, *b = alchemy->couplings[other].subsets;
        if ((a[0] == b[0] && a[1] == b[1]) || (a[0] == b[1] && a[1] == b[0]))
            return status_fail(STATUS_INVALID, "couplings %d and %d have the same subsets", other, index);
    }
    return STATUS_OK;
}

static Status validate_end_states(const char *what, const EndState *states, int count, int target_count) {
    for (int i = 0; i < count; i++) {
        const EndState *state = &states[i];
        if (state->target < (i > 0 ? states[i - 1].target + 1 : 0) || state->target >= target_count)
            return status_fail(STATUS_INVALID, "the end state of %s %d is out of order or of range", what,
                               state->target);
        if (!(state->sigma >= 0 && state->epsilon >= 0 && isfinite(state->sigma) && isfinite(state->epsilon)))
            return status_fail(STATUS_INVALID, "the end state of %s %d is negative or not finite", what,
                               state->target);
    }
    return STATUS_OK;
}

Status validate_alchemy(const ModelSpec *spec) {
    const Alchemy *alchemy = &spec->alchemy;
    if (alchemy->coupling_count > 0 && spec->method == METHOD_LJPME)
        return status_fail(
            STATUS_UNSUPPORTED,
            "LJPME can't be used with a coupling of subsets, whose pairs its mesh can't tell apart");
    if (alchemy->particle_end_count > 0 && spec->additions.mixing == MIXING_TABLE)
        return status_fail(STATUS_INVALID, "particle %d has an end state, which a pair table does not use",
                           alchemy->particle_ends[0].target);
    for (int i = 0; alchemy->subsets && i < spec->particle_count; i++)
        TRY(validate_subset("particle", i, alchemy->subsets[i]));
    for (int i = 0; i < alchemy->derivative_count; i++)
        if (alchemy->derivatives[i] < 0 || alchemy->derivatives[i] >= spec->global_count)
            return status_fail(STATUS_INVALID,
                               "derivative %d is by global parameter %d, but there are only %d", i,
                               alchemy->derivatives[i], spec->global_count);
    for (int i = 0; i < alchemy->coupling_count; i++)
        TRY(validate_coupling(spec, i));
    TRY(validate_end_states("particle", alchemy->particle_ends, alchemy->particle_end_count,
                            spec->particle_count));
    return validate_end_states("exception", alchemy->exception_ends, alchemy->exception_end_count,
                               spec->exception_count);
}

static Status validate_offsets(const char *what, const Offset *offsets, int offset_count,
                               const EndState *states, int state_count) {
    for (const Offset *offset = offsets; offset_count-- > 0; offset++)
        if ((offset->scale.sigma != 0 || offset->scale.epsilon != 0) &&
            find_end_state(states, state_count, offset->target))
            return status_fail(STATUS_INVALID,
                               "%s %d has both an end state and an offset of its sigma or its epsilon", what,
                               offset->target);
    return STATUS_OK;
}

Status validate_end_state_offsets(const ModelSpec *spec) {
    const Alchemy *alchemy = &spec->alchemy;
    TRY(validate_offsets("particle", spec->particle_offsets, spec->particle_offset_count,
                         alchemy->particle_ends, alchemy->particle_end_count));
    return validate_offsets("exception", spec->exception_offsets, spec->exception_offset_count,
                            alchemy->exception_ends, alchemy->exception_end_count);
}

static bool same_targets(const EndState *current, int current_count, const EndState *next, int next_count) {
    bool is_same = current_count == next_count;
    for (int i = 0; is_same && i < next_count; i++)
        is_same = current[i].target == next[i].target;
    return is_same;
}

static bool same_coupling(const Coupling *a, const Coupling *b) {
    return a->subsets[0] == b->subsets[0] && a->subsets[1] == b->subsets[1] && a->group == b->group &&
           a->is_corrected == b->is_corrected && a->is_reversed == b->is_reversed &&
           memcmp(a->globals, b->globals, sizeof a->globals) == 0;
}

Status validate_same_alchemy(const ModelSpec *current, const ModelSpec *next) {
    const Alchemy *was = &current->alchemy, *is = &next->alchemy;
    bool is_same = was->coupling_count == is->coupling_count;
    for (int i = 0; is_same && i < is->coupling_count; i++)
        is_same = same_coupling(&was->couplings[i], &is->couplings[i]);
    TRY(validate_kept("set of couplings", is_same));
    for (int i = 0; is_same && is->coupling_count > 0 && i < next->particle_count; i++)
        is_same = (was->subsets ? was->subsets[i] : 0) == (is->subsets ? is->subsets[i] : 0);
    TRY(validate_kept("subset of a particle", is_same));
    is_same = was->derivative_count == is->derivative_count;
    for (int i = 0; is_same && i < is->derivative_count; i++)
        is_same = was->derivatives[i] == is->derivatives[i];
    TRY(validate_kept("set of derivatives", is_same));
    TRY(validate_kept("set of particles with an end state",
                      same_targets(was->particle_ends, was->particle_end_count, is->particle_ends,
                                   is->particle_end_count)));
    return validate_kept("set of exceptions with an end state",
                         same_targets(was->exception_ends, was->exception_end_count, is->exception_ends,
                                      is->exception_end_count));
}
