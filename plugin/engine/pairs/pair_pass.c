#include "pairs/pair_pass.h"

#include "pairs/arguments.h"
#include "pairs/layout.h"

extern const KernelFile pairs_launches_cl;

static const Atoms *atoms_of(const PairPass *pass) {
    return &pass->module.runtime->atoms;
}

static int lanes_of(const PairPass *pass) {
    return atoms_of(pass)->config->tuning.lanes;
}

static int derivative_count(const PairPass *pass) {
    const Evaluator *generated = pass->evaluators[EVALUATOR_GENERATED];
    return generated ? generated->derivative_count : 0;
}

static bool evaluates(unsigned task, EvaluatorKind kind) {
    return (task >> kind & 1) != 0;
}

// The search must follow every sort, so a pass without a task still needs some kernels.
static unsigned task_or_usual(const PairPass *pass) {
    unsigned usual = 0;
    for (EvaluatorKind kind = 0; kind < EVALUATOR_KINDS; kind++)
        usual |= (unsigned)(pass->evaluators[kind] != NULL) << kind;
    return pass->module.task ? pass->module.task % PASS_TASKS : usual;
}

// Of all the runtime's if `end` is NULL.
static int passes_before(const PairPass *pass, const Module *end) {
    int count = 0;
    for (const Module *other = pass->module.runtime->modules; other != end; other = other->next)
        count += other->methods == pass->module.methods;
    return count;
}

// Passes take the two tracks in turn, since one alone seldom fills the device.
static Track track_of(const PairPass *pass) {
    return passes_before(pass, &pass->module) % 2 ? TRACK_SIDE : TRACK_BULK;
}

void define_cutoff(ProgramText *text, double cutoff) {
    define_real(text, "CUTOFF", cutoff);
    define_real(text, "CUTOFF_SQUARED", cutoff * cutoff);
    define_real(text, "LIST_RADIUS", config_list_radius(text->config, cutoff));
}

static Status compile(PairPass *pass, unsigned task) {
    const KernelConfig *config = atoms_of(pass)->config;
    const Tuning *tuning = &config->tuning;
    const bool is_analysis = (task & PASS_ANALYSIS) != 0, is_generated = evaluates(task, EVALUATOR_GENERATED);
    const double cutoff = pass->module.cutoff, radius = pass->list.radius;
    Evaluator *const *evaluators = pass->evaluators;
    PairWork work = {cutoff, radius,       atoms_are_few(atoms_of(pass)) ? 1 << pass->list.division.bits : 1,
                     0,      is_generated, is_analysis};
    for (EvaluatorKind kind = 0; kind < EVALUATOR_KINDS; kind++)
        work.atom_reals += evaluators[kind] ? evaluators[kind]->atom_reals : 0;
    PairKernels *kernels = &pass->kernels[task];
    kernels->sizes = pair_sizes_choose(config, work);
    ProgramText text;
    TRY(program_start(&text, config));
    define_cutoff(&text, cutoff);
    define_real(&text, "SHELLS_PER_NM2", SHELL_COUNT / (radius * radius - cutoff * cutoff));
    define_int(&text, "ANALYSIS", is_analysis);
    define_int(&text, "TALLIED_DERIVATIVES", is_generated && !is_analysis ? derivative_count(pass) : 0);
    define_int(&text, "DOMAIN_COUNT", config->domain_count);
    define_int(&text, "OWN_DOMAIN", config->domain);
    define_int(&text, "LANES", tuning->lanes);
    define_int(&text, "WARP_PRIMITIVES", tuning->warp_primitives);
    pair_sizes_define(&kernels->sizes, &text);
    define_int(&text, "HAS_BUILT_IN", evaluators[EVALUATOR_BUILT_IN] != NULL);
    define_int(&text, "HAS_GENERATED", evaluators[EVALUATOR_GENERATED] != NULL);
    define_int(&text, "EVALUATES_BUILT_IN", evaluates(task, EVALUATOR_BUILT_IN));
    define_int(&text, "EVALUATES_GENERATED", is_generated);
    for (EvaluatorKind kind = 0; kind < EVALUATOR_KINDS; kind++)
        if (evaluators[kind])
            evaluators[kind]->write(evaluators[kind], evaluators[!kind] != NULL, &text);
    const KernelName names[] = {{"search_pairs", &kernels->search},
                                {"direct_both", &kernels->both},
                                {is_analysis ? NULL : "direct_forces", &kernels->forces},
                                {"direct_energy", &kernels->energy},
                                {0}};
    TRY(program_compile(&text, &pairs_launches_cl, names, &kernels->program));
    if (kernels->forces && track_of(pass) == TRACK_BULK)
        device_kernel_yield(kernels->forces); // in a line too
    return STATUS_OK;
}

// Partial sums have a row for each thread.
static Status size_sums(PairPass *pass, DeviceBuffer *sums, int columns) {
    const Atoms *atoms = atoms_of(pass);
    const size_t warps =
        pair_list_first_segments(&pass->list) + (size_t)atoms->config->tuning.block_warps - 1;
    const size_t size = warps * (size_t)(lanes_of(pass) * columns);
    return sums->size == size
               ? STATUS_OK
               : own_buffer(&pass->owner, atoms->config, config_mixed(atoms->config), size, sums);
}

static Status prepare(Module *module) {
    PairPass *pass = (PairPass *)module;
    const unsigned task = task_or_usual(pass);
    TRY(size_sums(pass, &pass->energies, 1));
    TRY(size_sums(pass, &pass->derivatives, derivative_count(pass)));
    if (task & PASS_ANALYSIS)
        TRY(size_sums(pass, &pass->tallies, TALLY_PARTS));
    return pass->kernels[task].program ? STATUS_OK : compile(pass, task);
}

static Status refit(Module *module) {
    PairPass *pass = (PairPass *)module;
    if (pass->grid_version != module->runtime->grid_version)
        pass->fitted_words = 0;
    pass->grid_version = module->runtime->grid_version;
    pair_list_divide(&pass->list, module->cutoff, pass->evaluators[EVALUATOR_GENERATED] ? 2 : 1,
                     passes_before(pass, NULL));
    TRY(pass->wanted_words ? pair_list_resize(&pass->list, pass->wanted_words)
                           : pair_list_reserve(&pass->list, pair_list_estimate(&pass->list)));
    pass->wanted_words = 0;
    return STATUS_OK;
}

static void observe(Module *module, const uint32_t *counters) {
    PairPass *pass = (PairPass *)module;
    Runtime *runtime = module->runtime;
    const size_t words = pair_list_needed(counters), roomy = words + words / 4;
    if (pass->fitted_words == 0)
        pass->fitted_words = words;
    runtime->needs_grid |= words > 2 * pass->fitted_words || 2 * words < pass->fitted_words;
    if (runtime->needs_grid || pair_list_should_reserve(&pass->list, words, roomy)) {
        pass->wanted_words = roomy;
        runtime->needs_refit = true;
    }
}

// An evaluator's arguments are valid only during its callback, so the launch happens inside all of those.
typedef struct PendingLaunch {
    const PairPass *pass;
    Chain *chain;
    Launch launch;
    EvaluatorKind next;
} PendingLaunch;

static Status launch_with_arguments(void *job) {
    PendingLaunch *pending = job;
    while (pending->next < EVALUATOR_KINDS) {
        const Evaluator *evaluator = pending->pass->evaluators[pending->next++];
        if (evaluator)
            return evaluator->lend_arguments(evaluator, &pending->launch.arguments[pending->next],
                                             launch_with_arguments, pending);
    }
    return chain_launch(pending->chain, pending->launch);
}

static Status launch(const PairPass *pass, Chain *chain, DeviceKernel *kernel, int warps, KernelSize size,
                     const Argument *arguments) {
    const Launch own = {
        kernel, blocks_for((size_t)warps, size.block_warps), size.block_warps * lanes_of(pass), {arguments}};
    return launch_with_arguments(&(PendingLaunch){pass, chain, own, 0});
}

const StandIn *pair_pass_stand_in(const PairPass *pass) {
    return pass->module.task & PASS_STAND_IN ? &pass->stand_in : NULL;
}

static const DeviceBuffer *sums_of(const PairPass *pass) {
    return pair_pass_stand_in(pass) ? pass->stand_in.sums : &atoms_of(pass)->sums;
}

static const DeviceBuffer *sorted_of(const PairPass *pass) {
    const Evaluator *built_in = pass->evaluators[EVALUATOR_BUILT_IN];
    if (pair_pass_stand_in(pass))
        return pass->stand_in.sorted;
    return built_in && built_in->sorted ? built_in->sorted : &atoms_of(pass)->sorted;
}

static const DeviceBuffer *energies_of(const PairPass *pass) {
    return pass->module.task & PASS_ANALYSIS ? &pass->tallies : &pass->energies;
}

static int outputs_of(const PairPass *pass) {
    const Evaluation *evaluation = &pass->module.runtime->evaluation;
    const int outputs = (evaluation->forces ? OUTPUT_FORCES : 0) | (evaluation->energy ? OUTPUT_ENERGY : 0);
    return pass->module.task ? outputs | OUTPUT_DERIVATIVES : 0;
}

static Status add_stages(Module *module, Chain *trunk) {
    const PairPass *pass = (PairPass *)module;
    const Atoms *atoms = atoms_of(pass);
    const Evaluation *evaluation = &module->runtime->evaluation;
    const PairKernels *kernels = &pass->kernels[task_or_usual(pass)];
    Chain chain = chain_branch(trunk, track_of(pass), STAGE_SEARCH);
    for (EvaluatorKind kind = 0; kind < EVALUATOR_KINDS; kind++)
        if (pass->evaluators[kind] && pass->evaluators[kind]->add_stages)
            TRY(pass->evaluators[kind]->add_stages(pass->evaluators[kind], &chain));
    if (pair_pass_stand_in(pass))
        TRY(pass->stand_in.add_stages(pass->stand_in.owner, &chain));

    const bool has_task = module->task != 0;
    const int pair_warps = TASK_COUNT(pass->list.division, atoms_cluster_bound(atoms));
    const KernelSize search = kernels->sizes.search;
    const int most_warps =
        search.resident_blocks * search.block_warps * device_info(atoms->config->context)->compute_units;
    // A timed search needs a launch of its own.
    const bool merges_search = kernels->sizes.merges_search && has_task && !evaluation->energy &&
                               !module->runtime->schedule.is_timed;
    if (!merges_search)
        TRY(launch(pass, &chain, kernels->search, pair_warps < most_warps ? pair_warps : most_warps, search,
                   ARGUMENTS(PAIR_ARGUMENTS)));
    if (!has_task)
        return STATUS_OK;

    DeviceKernel *with_energy = evaluation->forces ? kernels->both : kernels->energy;
    chain.kind = STAGE_PAIRS;
    // Behind a spread, the first wave of pairs takes the room of the transform, which only a longer kernel
    // hides. Few atoms leave room for both.
    if (chain.track == TRACK_BULK && chain.last == trunk->last)
        chain_start_line(&chain, atoms_are_few(atoms) ||
                                     pair_list_waves(&pass->list) >= atoms->config->tuning.line_waves);
    return launch(pass, &chain, evaluation->energy ? with_energy : kernels->forces, pair_warps,
                  kernels->sizes.pairs, ARGUMENTS(PAIR_ARGUMENTS));
}

static Status export_sums(Module *module, Chain *openmm) {
    const PairPass *pass = (PairPass *)module;
    if (evaluates(module->task, EVALUATOR_GENERATED))
        TRY(runtime_export_derivatives(module->runtime, openmm, &pass->derivatives, derivative_count(pass),
                                       pass->evaluators[EVALUATOR_GENERATED]->derivative_columns));
    return module->task && !pair_pass_stand_in(pass)
               ? runtime_export_energy(module->runtime, openmm, &pass->energies)
               : STATUS_OK;
}

static Status clear_sums(Module *module) {
    const PairPass *pass = (PairPass *)module;
    TRY(runtime_clear(module->runtime, &pass->energies));
    TRY(runtime_clear(module->runtime, &pass->derivatives));
    return runtime_clear(module->runtime, &pass->tallies);
}

static const ModuleMethods METHODS = {.refit = refit,
                                      .prepare = prepare,
                                      .add_stages = add_stages,
                                      .export_sums = export_sums,
                                      .clear_sums = clear_sums,
                                      .observe = observe};

Status pair_pass_initialize(PairPass *pass, Runtime *runtime, double cutoff, const Exclusions *exclusions) {
    pass->module = (Module){.methods = &METHODS, .cutoff = cutoff, .counter_count = LIST_COUNTERS};
    pass->exclusions = exclusions;
    TRY(pair_list_initialize(&pass->list, &pass->owner, &runtime->atoms,
                             config_list_radius(&runtime->config, cutoff)));
    return runtime_add(runtime, &pass->module);
}

void pair_pass_forget_kernels(PairPass *pass) {
    Runtime *runtime = pass->module.runtime;
    if (runtime) {
        (void)schedule_synchronize(&runtime->schedule); // a failure shows at the next call
        runtime_forget_plans(runtime);
        runtime->needs_sort = true;
    }
    for (int task = 0; task < PASS_TASKS; task++) {
        device_program_destroy(pass->kernels[task].program);
        pass->kernels[task] = (PairKernels){0};
    }
}

void pair_pass_release(PairPass *pass) {
    runtime_remove(&pass->module);
    pair_pass_forget_kernels(pass);
    for (EvaluatorKind kind = 0; kind < EVALUATOR_KINDS; kind++)
        if (pass->evaluators[kind])
            pass->evaluators[kind]->pass = NULL;
    owner_release(&pass->owner);
    *pass = (PairPass){0};
}

void pair_pass_add(PairPass *pass, Evaluator *evaluator) {
    pass->evaluators[evaluator->kind] = evaluator;
    evaluator->pass = pass;
    pair_pass_forget_kernels(pass);
}

void pair_pass_remove(Evaluator *evaluator) {
    PairPass *pass = evaluator->pass;
    if (!pass)
        return;
    pair_pass_forget_kernels(pass);
    pass->evaluators[evaluator->kind] = NULL;
    pass->module.task &= ~(1U << evaluator->kind);
    evaluator->pass = NULL;
}

void pair_pass_select(const Evaluator *evaluator, bool is_analysis) {
    evaluator->pass->module.task |= 1U << evaluator->kind | (is_analysis ? PASS_ANALYSIS : 0);
}

void pair_pass_select_stand_in(const Evaluator *evaluator, StandIn stand_in) {
    pair_pass_select(evaluator, false);
    evaluator->pass->module.task |= PASS_STAND_IN;
    evaluator->pass->stand_in = stand_in;
}

void pair_pass_report(const PairPass *pass, EngineReport *report) {
    report->list_entries =
        pair_list_needed(pass->module.runtime->readback.state + pass->module.first_counter);
    report->list_capacity = pair_list_capacity(&pass->list);
    report->list_radius = pass->module.cutoff < NO_CUTOFF ? pass->list.radius : 0;
}
