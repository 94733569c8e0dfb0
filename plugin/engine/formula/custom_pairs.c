#include "formula/custom_pairs.h"

#include "base/memory.h"
#include "formula/list_evaluator.h"
#include "formula/member_walk.h"
#include "formula/tile_walk.h"
#include "nonbonded/analysis.h"
#include "pairs/layout.h"
#include "runtime/apart.h"

#include <stdlib.h>

struct CustomPairs {
    Runtime *runtime;
    Formula formula;
    MemberWalk walk; // with members
    // Without them.
    ListEvaluator list;
    TileWalk tiles; // from the first evaluation that walks them
    int *exclusion_starts, *exclusions;
};

static bool walks(const CustomPairs *force) {
    return force->formula.has_members && force->runtime->config.domain == 0;
}

static Status initialize(CustomPairs *force, const CustomSpec *spec) {
    const size_t count = (size_t)force->runtime->atoms.count;
    TRY(formula_initialize(&force->formula, force->runtime, spec));
    if (force->formula.has_members)
        return walks(force)
                   ? member_walk_initialize(&force->walk, &force->formula, spec->members, spec->member_count)
                   : STATUS_OK;
    Owner *owner = &force->formula.owner;
    TRY(OWN_COPY(owner, force->exclusion_starts, spec->exclusion_starts, count + 1));
    TRY(OWN_COPY(owner, force->exclusions, spec->exclusions, spec->exclusion_starts[count]));
    return list_evaluator_initialize(&force->list, &force->formula);
}

Status custom_create(Runtime *runtime, const CustomSpec *spec, CustomPairs **force) {
    TRY(ALLOCATE(*force, 1));
    (*force)->runtime = runtime;
    const Status status = initialize(*force, spec);
    if (status != STATUS_OK) {
        custom_destroy(*force);
        *force = NULL;
    }
    return status;
}

void custom_destroy(CustomPairs *force) {
    if (!force)
        return;
    list_evaluator_leave(&force->list);
    runtime_remove(&force->walk.module);
    tile_walk_release(&force->tiles);
    formula_release(&force->formula);
    free(force);
}

bool custom_is_idle(const CustomPairs *force) {
    return !force->formula.has_members && force->formula.acting_count == 0;
}

Status custom_fuse(CustomPairs *force, Nonbonded *nonbonded, bool *is_fused) {
    PairPass *pass = force->formula.has_members
                         ? NULL
                         : nonbonded_pass_for(nonbonded, force->exclusion_starts, force->exclusions);
    *is_fused = pass && pass->module.runtime == force->runtime &&
                (custom_is_idle(force) || list_evaluator_join(&force->list, pass));
    return STATUS_OK;
}

void custom_set_particle(CustomPairs *force, int particle, const double *parameters, bool is_inert) {
    formula_set_particle(&force->formula, particle, parameters, is_inert);
}

void custom_set_globals(CustomPairs *force, const double *globals) {
    formula_set_globals(&force->formula, globals);
}

Status custom_set_tables(CustomPairs *force, const double *values, size_t count) {
    return formula_set_tables(&force->formula, values, count);
}

bool custom_meets_all_pairs(const CustomPairs *force) {
    const PairPass *pass = force->list.evaluator.pass;
    return tile_walk_suits(&force->formula) && (!pass || pass == &force->list.own_pass);
}

static Status select_tiles(CustomPairs *force) {
    if (!force->tiles.module.runtime) {
        tile_walk_release(&force->tiles);
        TRY(tile_walk_initialize(&force->tiles, &force->formula, force->exclusion_starts, force->exclusions));
    }
    tile_walk_select(&force->tiles);
    return STATUS_OK;
}

static Status select_terms(CustomPairs *force, bool is_analysis) {
    const Runtime *runtime = force->runtime;
    if (runtime->config.is_periodic)
        TRY(box_check(&runtime->evaluation.box, force->formula.cutoff));
    if (custom_is_idle(force)) {
        force->formula.module.task = 1; // the positions are still checked, so that a NaN shows
        return STATUS_OK;
    }
    if (custom_meets_all_pairs(force) && !is_analysis) // only a list's kernels have a virial
        return select_tiles(force);
    if (walks(force))
        member_walk_select(&force->walk, is_analysis);
    return force->formula.has_members ? STATUS_OK : list_evaluator_select(&force->list, is_analysis);
}

Status custom_select(CustomPairs *force) {
    const Evaluation *evaluation = &force->runtime->evaluation;
    return evaluation->forces || evaluation->energy ? select_terms(force, false) : STATUS_OK;
}

Status custom_analyze(CustomPairs *force, const OpenMMBuffers *buffers, const Box *box, double *forces,
                      Analysis *analysis) {
    Runtime *runtime = force->runtime;
    TRY(runtime_open(runtime, buffers, &(Evaluation){*box, true, true}));
    TRY(select_terms(force, true));
    Chain now;
    TRY(apart_launch(runtime, &now));
    const PairPass *pass = force->list.evaluator.pass;
    double tally[TALLY_PARTS] = {0};
    TRY(apart_collect(runtime, &now, pass ? &pass->tallies : &force->walk.analysis.energies, tally,
                      TALLY_PARTS));
    *analysis = (Analysis){0};
    analysis_add_tally(analysis, tally);
    return apart_finish(runtime, &now, forces);
}

Status custom_state_energies(CustomPairs *force, const double *states, int state_count, double *energies) {
    if (!walks(force))
        return status_fail(STATUS_UNSUPPORTED,
                           "only a force with members has the energies of many states at once");
    return member_walk_state_energies(&force->walk, states, state_count, energies);
}
