#include "formula/list_evaluator.h"

#include "formula/arguments.h"
#include "formula/layout.h"
#include "kernel/owned.h"

extern const KernelFile formula_evaluator_cl, formula_carry_cl;

static void write_evaluator(const Evaluator *evaluator, bool shares_pass, ProgramText *text) {
    const ListEvaluator *list = evaluator->owner;
    (void)shares_pass;
    formula_write(list->formula, text);
    program_include(text, &formula_evaluator_cl);
}

static Status lend_arguments(const Evaluator *evaluator, const Argument **place, Status (*then)(void *),
                             void *job) {
    const ListEvaluator *list = evaluator->owner;
    *place = ARGUMENTS(GENERATED_ARGUMENTS);
    return then(job);
}

static Status add_stages(const Evaluator *evaluator, Chain *chain) {
    const ListEvaluator *list = evaluator->owner;
    const Atoms *atoms = &list->formula->module.runtime->atoms;
    return LAUNCH(chain, list->carry, atoms_slot_blocks(atoms), ATOM_BLOCK, CARRY_ARGUMENTS);
}

Status list_evaluator_initialize(ListEvaluator *list, Formula *formula) {
    const Runtime *runtime = formula->module.runtime;
    const KernelConfig *config = &runtime->config;
    list->formula = formula;
    list->evaluator = (Evaluator){.kind = EVALUATOR_GENERATED,
                                  .owner = list,
                                  .write = write_evaluator,
                                  .lend_arguments = lend_arguments,
                                  .add_stages = add_stages,
                                  .atom_reals = 4 * ROWS_FOR(formula->value_count),
                                  .derivative_count = formula->derivative_count,
                                  .derivative_columns = formula->derivative_columns};
    TRY(own_buffer(&formula->owner, config, config_real(config, 4),
                   runtime->atoms.sorted.size * (size_t)ROWS_FOR(formula->value_count), &list->values));
    ProgramText text;
    TRY(program_start(&text, config));
    define_cutoff(&text, formula->cutoff);
    formula_write(formula, &text);
    const KernelName kernels[] = {{"carry_values", &list->carry}, {0}};
    return own_program(&formula->owner, &text, &formula_carry_cl, kernels, &list->program);
}

void list_evaluator_leave(ListEvaluator *list) {
    pair_pass_remove(&list->evaluator);
    pair_pass_release(&list->own_pass);
}

bool list_evaluator_join(ListEvaluator *list, PairPass *pass) {
    if (!pass->evaluators[EVALUATOR_GENERATED] && list->formula->cutoff <= pass->module.cutoff) {
        list_evaluator_leave(list);
        pair_pass_add(pass, &list->evaluator);
    }
    return list->evaluator.pass == pass;
}

Status list_evaluator_select(ListEvaluator *list, bool is_analysis) {
    const Formula *formula = list->formula;
    if (!list->evaluator.pass) {
        list_evaluator_leave(list);
        TRY(pair_pass_initialize(&list->own_pass, formula->module.runtime, formula->cutoff,
                                 &formula->exclusions));
        pair_pass_add(&list->own_pass, &list->evaluator);
    }
    pair_pass_select(&list->evaluator, is_analysis);
    return STATUS_OK;
}
