// Runs a formula over a pair list: another force's if that has the same pairs, or else one of its own.
#pragma once

#include "formula/formula.h"
#include "pairs/pair_pass.h"

typedef struct ListEvaluator {
    const Formula *formula;
    Evaluator evaluator;
    PairPass own_pass; // while the evaluator is in no other
    DeviceProgram *program;
    DeviceKernel *carry;
    DeviceBuffer values; // by slot
} ListEvaluator;

// `list` starts zeroed. The formula owns what it makes, so it must leave its pass first.
Status list_evaluator_initialize(ListEvaluator *list, Formula *formula);
void list_evaluator_leave(ListEvaluator *list);

// The pass has the formula's exclusions. Returns whether it has room and reaches far enough.
bool list_evaluator_join(ListEvaluator *list, PairPass *pass);

Status list_evaluator_select(ListEvaluator *list, bool is_analysis);
