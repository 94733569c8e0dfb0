#include "bias/tasks.h"

#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Each block that applies a bias adds up all partial sums of its variables.
enum { MOST_PARTIALS = 256, MEMBERS_OF_TASK = 4 * BIAS_BLOCK };

static const size_t ITEM_BYTES[BIAS_LISTS] = {[WEIGHTS] = 4 * sizeof(double),
                                              [TABLES] = sizeof(double),
                                              [TERM_PARAMETERS] = sizeof(double),
                                              [SOURCES] = sizeof(int),
                                              [USES] = sizeof(int),
                                              [PARTIAL_STARTS] = sizeof(int),
                                              [GROUP_TASKS] = sizeof(GroupTask),
                                              [TERM_TASKS] = sizeof(TermTask),
                                              [BIAS_TASKS] = sizeof(BiasTask),
                                              [TERM_CASES] = 1,
                                              [BIAS_CASES] = 1,
                                              [BODIES] = sizeof(char *)};

static int end_of(const BiasTasks *tasks, BiasList which) {
    return (int)tasks->lists[which].count;
}

// Gives the place of the first. While the list has no memory, it only counts.
static int append(BiasTasks *tasks, BiasList which, const void *items, size_t count) {
    List *list = &tasks->lists[which];
    const int first = end_of(tasks, which);
    if (list->items && count > 0)
        memcpy(list->items + list->count * list->item_bytes, items, count * list->item_bytes);
    list->count += count;
    return first;
}

static void append_text(BiasTasks *tasks, BiasList which, const char *text) {
    append(tasks, which, text, strlen(text));
}

// Equal bodies share a case. That of a term is never that of a bias.
static PlacedFormula place_formula(BiasTasks *tasks, BiasList cases, const BiasFormula *formula) {
    const char *const *bodies = (const char *const *)tasks->lists[BODIES].items;
    int number = 0;
    while (number < end_of(tasks, BODIES) && (!bodies || strcmp(bodies[number], formula->body) != 0))
        number++;
    if (number == end_of(tasks, BODIES)) {
        char label[32];
        (void)snprintf(label, sizeof label, "case %d: {\n", number);
        append(tasks, BODIES, (const void *)&formula->body, 1);
        append_text(tasks, cases, label);
        append_text(tasks, cases, formula->body);
        append_text(tasks, cases, "}\n");
    }
    return (PlacedFormula){number, formula->first_constant,
                           append(tasks, TABLES, formula->tables, formula->table_size)};
}

// Has the forces on these members given by copies of `task`.
static void add_force_tasks(BiasTasks *tasks, BiasTask task, int first, size_t count) {
    for (size_t done = 0; done < count; done += MEMBERS_OF_TASK, task.first_weight += MEMBERS_OF_TASK) {
        task.first = first + (int)done;
        task.end = first + (int)(count - done < MEMBERS_OF_TASK ? count : done + MEMBERS_OF_TASK);
        append(tasks, BIAS_TASKS, &task, 1);
    }
}

static GroupTask add_group(BiasTasks *tasks, const BiasGroup *group, int force_group, int partial) {
    const int first = append(tasks, SOURCES, group->particles, group->count);
    const GroupTask task = {force_group, first, end_of(tasks, SOURCES),
                            append(tasks, WEIGHTS, group->weights, group->count), partial};
    append(tasks, GROUP_TASKS, &task, 1);
    return task;
}

// Its corners are the members from `first` on.
static void add_terms(BiasTasks *tasks, const BiasVariable *variable, int force_group, int first) {
    const size_t count = variable->term_count;
    const size_t share = (count / ((size_t)MOST_PARTIALS * BIAS_BLOCK + 1) + 1) * BIAS_BLOCK;
    const PlacedFormula formula = place_formula(tasks, TERM_CASES, &variable->formula);
    const int first_parameter =
        append(tasks, TERM_PARAMETERS, variable->parameters, count * variable->parameter_count);
    for (size_t done = 0; done < count; done += share) {
        const TermTask task = {.force_group = force_group,
                               .first = first + (int)(done * variable->corner_count),
                               .term_count = (int)(count - done < share ? count - done : share),
                               .corner_count = (int)variable->corner_count,
                               .first_parameter = first_parameter + (int)(done * variable->parameter_count),
                               .parameter_count = (int)variable->parameter_count,
                               .formula = formula,
                               .partial = tasks->partial_count++};
        append(tasks, TERM_TASKS, &task, 1);
    }
}

// Each group gets a list of the corners that stand for it, by way of a chain through them.
static Status add_centroids(BiasTasks *tasks, const BiasVariable *variable, BiasTask task) {
    const size_t corners = variable->term_count * variable->corner_count;
    const int first = end_of(tasks, SOURCES), first_group = end_of(tasks, GROUP_TASKS);
    int *latest = NULL; // each group's last corner, and then each corner's last before it; plus one
    TRY(ALLOCATE(latest, variable->group_count + corners));
    int *earlier = latest + variable->group_count;
    for (size_t corner = 0; corner < corners; corner++) {
        const int group = variable->corners[corner];
        append(tasks, SOURCES, &(int){~(first_group + group)}, 1);
        earlier[corner] = latest[group];
        latest[group] = (int)corner + 1;
    }
    add_terms(tasks, variable, task.force_group, first);
    for (size_t i = 0; i < variable->group_count; i++) {
        const GroupTask group = add_group(tasks, &variable->groups[i], task.force_group, -1);
        task.first_weight = group.first_weight;
        task.first_use = end_of(tasks, USES);
        for (int use = latest[i]; use != 0; use = earlier[use - 1])
            append(tasks, USES, &(int){first + use - 1}, 1);
        task.end_use = end_of(tasks, USES);
        if (task.end_use > task.first_use)
            add_force_tasks(tasks, task, group.first, variable->groups[i].count);
    }
    free(latest);
    return STATUS_OK;
}

static Status add_variable(BiasTasks *tasks, const BiasVariable *variable, BiasTask task) {
    append(tasks, PARTIAL_STARTS, &tasks->partial_count, 1);
    if (!variable->formula.body) {
        const GroupTask group = add_group(tasks, variable->groups, task.force_group, tasks->partial_count++);
        add_force_tasks(tasks, task, group.first, variable->groups->count);
    } else if (variable->group_count == 0) {
        const size_t corners = variable->term_count * variable->corner_count;
        const int first = append(tasks, SOURCES, variable->corners, corners);
        add_terms(tasks, variable, task.force_group, first);
        add_force_tasks(tasks, task, first, corners);
    } else {
        TRY(add_centroids(tasks, variable, task));
    }
    return STATUS_OK;
}

static Status lay_out(BiasTasks *tasks, const Bias *biases, size_t count) {
    tasks->partial_count = 0;
    for (int which = 0; which < BIAS_LISTS; which++)
        tasks->lists[which].count = 0;
    for (size_t i = 0; i < count; i++) {
        const Bias *bias = &biases[i];
        if (bias->variable_count > MOST_VARIABLES)
            return status_fail(STATUS_LIMIT, "a bias may have %d variables", MOST_VARIABLES);
        BiasTask task = {.force_group = bias->force_group,
                         .first_variable = end_of(tasks, PARTIAL_STARTS),
                         .variable_count = (int)bias->variable_count,
                         .formula = place_formula(tasks, BIAS_CASES, &bias->formula),
                         .energy_place = (int)i};
        append(tasks, BIAS_TASKS, &task, 1);
        for (task.energy_place = -1; task.variable < task.variable_count; task.variable++)
            TRY(add_variable(tasks, &bias->variables[task.variable], task));
    }
    append(tasks, PARTIAL_STARTS, &tasks->partial_count, 1);
    append(tasks, TERM_CASES, "", 1);
    append(tasks, BIAS_CASES, "", 1);
    return STATUS_OK;
}

// The first time through finds how long the lists can get.
Status bias_tasks_make(BiasTasks *tasks, const Bias *biases, size_t count) {
    TRY(lay_out(tasks, biases, count));
    for (int which = 0; which < BIAS_LISTS; which++) {
        List *list = &tasks->lists[which];
        if (list->count > INT32_MAX / 2)
            return status_fail(STATUS_LIMIT, "the restraints and biases are too large");
        list->item_bytes = ITEM_BYTES[which];
        TRY(own_memory(&tasks->owner, (void *)&list->items, NULL, list->count, list->item_bytes));
    }
    return lay_out(tasks, biases, count);
}
