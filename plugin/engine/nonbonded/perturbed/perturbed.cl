// The direct-space terms of the perturbed particles and exceptions. They need no list: a few blocks take one
// particle, and test the atoms of the grid's cells around it.
#include "kernel/sums.cl"
#include "nonbonded/direct/exceptions.cl"
#include "nonbonded/perturbed/arguments.h"
#include "nonbonded/perturbed/layout.h"
#include "nonbonded/perturbed/soft_core.cl"
#include "pairs/surroundings.cl"

typedef struct Scene {
    MEMBERS(PERTURBED_ARGUMENTS)
    bool has_states;
    Tables tables;
    CellIndex index;
} Scene;

typedef struct Member {
    int atom, subset, rank;
    real4 site;
    real charge, root_c6;
} Member;

FUNCTION Member member_at(const Scene *scene, int atom) {
    const int2 mark = scene->marks[atom];
    GLOBAL const real4 *rows = scene->rows + ROWS_EACH * (scene->counts.cores + max(mark.y, 0));
    const real4 sources = mark.y < 0 ? scene->parameters[atom] : rows[1];
    const Member member = {atom,      mark.x,   mark.y, mark.y < 0 ? scene->mixing_values[atom] : rows[0],
                           sources.x, sources.w};
    return member;
}

// What a thread has found for one particle.
typedef struct Findings {
    real3 force, gradient;
    real by_dispersion;
} Findings;

FUNCTION Findings no_findings() {
    const Findings findings = {make_real3(0, 0, 0), make_real3(0, 0, 0), 0};
    return findings;
}

FUNCTION void add_findings(const Scene *scene, Member member, Findings findings) {
    if (scene->wants_forces)
        add_unless_zero(scene->sums, scene->slots[member.atom], findings.force);
    if (!DERIVATIVES || scene->has_states || member.rank < 0)
        return;
    add_unless_zero(scene->gradient, member.rank, findings.gradient);
    add_unless_zero(scene->gradient, scene->counts.particles + member.rank,
                    make_real3(findings.by_dispersion, 0, 0));
}

// The energies that go with the products of two particles' charges and of their dispersion sources.
typedef struct Units {
    real coulomb, dispersion;
} Units;

FUNCTION Units pair_units(real r2, Tables tables) {
    const LjAtom none = lj_atom(MAKE(real2, (real)0, (real)0));
    Units units = {pair_interaction(r2 + LEAST_R2, COULOMB_CONSTANT, false, none, none, tables).total.energy,
                   0};
#if LJPME
    units.dispersion = smooth_dispersion(r2).energy - DISPERSION_AT_CUTOFF;
#endif
    return units;
}

FUNCTION Units exclusion_units(real r2, Tables tables) {
    const real4 none = with_w(make_real3(0, 0, 0), 0);
    const Units units = {exception_interaction(r2, none, COULOMB_CONSTANT, 0, tables).total.energy,
                         exception_interaction(r2, none, 0, 1, tables).lj_energy};
    return units;
}

FUNCTION real source_energy(Units units, Member first, Member second) {
    return weighted(first.charge * second.charge, units.coulomb) +
           first.root_c6 * second.root_c6 * units.dispersion;
}

FUNCTION void add_source_gradient(Findings *findings, Units units, Member other) {
    findings->gradient.x += weighted(other.charge, units.coulomb);
    findings->by_dispersion += other.root_c6 * units.dispersion;
}

// A term that only this kernel computes. Returns the force on the second atom.
FUNCTION real3 add_soft_term(const Scene *scene, Tally *tally, SoftPair pair, real3 apart, int core) {
    if (DERIVATIVES && core > 0) {
        add_unless_zero(scene->gradient,
                        scene->counts.first_core_slot + core * CORE_COPIES + GLOBAL_ID % CORE_COPIES,
                        make_real3(pair.by_scale, pair.by_mix, 0));
    }
    const Interaction interaction = {pair.term, pair.term.energy};
    return times(apart, tally_pair(tally, interaction, apart, true));
}

// Of two perturbed particles the one of lower rank takes the pair, but each finds its own gradient.
FUNCTION void meet_partner(const Scene *scene, Member own, int slot, real3 apart, Findings *findings,
                           Tally *tally) {
    const int atom = scene->slot_atoms[slot];
    if (atom < 0 || atom == own.atom)
        return;
    const Member other = member_at(scene, atom);
    const bool takes_pair = (uint)other.rank > (uint)own.rank,
               wants_gradient = DERIVATIVES && !scene->has_states;
    if (!(takes_pair || wants_gradient) ||
        are_excluded(scene->exclusion_starts, scene->exclusions, own.atom, atom))
        return;
    const real r2 = dot3(apart, apart);
    if (scene->direct && scene->has_states)
        tally->energy += source_energy(pair_units(r2, scene->tables), own, other);
    if (scene->direct && wants_gradient)
        add_source_gradient(findings, pair_units(r2, scene->tables), other);

    const real4 ends = pair_ends(own.site, other.site, scene->tables);
    if ((ends.y == 0 && ends.w == 0) || !(r2 < LJ_CUTOFF * LJ_CUTOFF))
        return;
    const int index = scene->cores_by_subsets[own.subset * scene->counts.subsets + other.subset];
    const SoftCore core = soft_core_of(scene->rows + ROWS_EACH * index);
    const SoftPair pair = soft_pair(core, ends, r2, reshaping_at(r2));
    if (scene->has_states) {
        tally->energy += pair.term.energy;
    } else if (takes_pair && own.rank < scene->counts.soft) {
        const real3 force = add_soft_term(scene, tally, pair, apart, index);
        findings->force = minus(findings->force, force);
        if (scene->wants_forces)
            add_force(scene->sums, slot, force);
    }
    if (wants_gradient) {
        const real width = MIXING == GEOMETRIC_MIXING ? blended(other.site.x, other.site.z, core.mix) : 1;
        findings->gradient.y += weighted(width, pair.by_sigma);
        findings->gradient.z += weighted(blended(other.site.y, other.site.w, core.mix), pair.by_strength);
    }
}

FUNCTION Tally meet_partners(const Scene *scene, int rank, int warp) {
    const Member own = member_at(scene, scene->perturbed_atoms[rank]);
    const real3 position = xyz(scene->sorted[scene->slots[own.atom]]);
    const Surroundings around = surroundings_of(&scene->index, position);
    Findings findings = no_findings();
    Tally tally = empty_tally();
    NO_UNROLL for (int column = warp; column < around.x.count * around.y.count;
                   column += scene->counts.warps) {
        const Slots slots = slots_in_column(&scene->index, around, column);
        NO_UNROLL for (int i = LOCAL_ID; i < slots.count; i += WALK_BLOCK) {
            const int slot = slot_at(slots, i);
            const real3 apart = nearest_image(scene->box, minus(xyz(scene->sorted[slot]), position));
            if (dot3(apart, apart) < CUTOFF_SQUARED)
                meet_partner(scene, own, slot, apart, &findings, &tally);
        }
    }
    add_findings(scene, own, findings);
    return tally;
}

FUNCTION Tally meet_exception(const Scene *scene, int place) {
    const int4 entry = scene->exceptions[place];
    const Member first = member_at(scene, entry.x), second = member_at(scene, entry.y);
    const real3 apart =
        exception_vector(MAKE(int2, entry.x, entry.y), scene->box, scene->positions, scene->corrections);
    const real r2 = dot3(apart, apart);
    Findings on_first = no_findings(), on_second = no_findings();
    Tally tally = empty_tally();
    if (scene->direct && (DERIVATIVES || scene->has_states)) {
        const Units units = exclusion_units(r2, scene->tables);
        tally.energy = scene->has_states ? source_energy(units, first, second) : 0;
        add_source_gradient(&on_first, units, second);
        add_source_gradient(&on_second, units, first);
    }
    if (place < scene->counts.changing) {
        GLOBAL const real4 *rows =
            scene->rows + ROWS_EACH * (scene->counts.cores + scene->counts.particles + place);
        const SoftPair pair =
            soft_pair(soft_core_of(scene->rows + ROWS_EACH * entry.z), rows[0], r2, no_reshaping());
        const real inverse = scene->direct ? inverse_root(r2) : 0;
        if (scene->has_states) {
            tally.energy += pair.term.energy + weighted(rows[1].x, inverse);
        } else if (entry.z > 0) {
            on_second.force = add_soft_term(scene, &tally, pair, apart, entry.z);
            on_first.force = times(on_second.force, -1);
        }
        if (DERIVATIVES && !scene->has_states)
            add_force(scene->gradient, scene->counts.first_exception_slot + place,
                      make_real3(inverse, pair.by_sigma, pair.by_strength));
    }
    add_findings(scene, first, on_first);
    add_findings(scene, second, on_second);
    return tally;
}

// The tasks are the particles' warps, and then blocks of exceptions.
FUNCTION int task_count(PerturbedCounts counts) {
    return counts.active_particles * counts.warps + divide_up(counts.active_exceptions, WALK_BLOCK);
}

FUNCTION Tally run_task(const Scene *scene, int task) {
    const PerturbedCounts counts = scene->counts;
    const int place = (task - counts.active_particles * counts.warps) * WALK_BLOCK + LOCAL_ID;
    if (task < counts.active_particles * counts.warps)
        return meet_partners(scene, task / counts.warps, task % counts.warps);
    return place < counts.active_exceptions ? meet_exception(scene, place) : empty_tally();
}

#define PERTURBED_KERNEL(name, has_states, work)                                                             \
    SIZED_KERNEL(WALK_BLOCK, 4)                                                                              \
    void name(PARAMETERS(PERTURBED_ARGUMENTS)) {                                                             \
        SHARED mixed partial[has_states ? WALK_BLOCK : 1];                                                   \
        Scene scene = {NAMES(PERTURBED_ARGUMENTS) has_states,                                                \
                       {lj_table, coulomb_table},                                                            \
                       {grid, box, cell_starts, column_starts}};                                             \
        scene.wants_forces = !has_states && wants_forces;                                                    \
        const int tasks = state[STATE_NOT_FINITE] ? 0 : task_count(counts);                                  \
        work;                                                                                                \
    }

FUNCTION void add_terms(const Scene *scene, int tasks, bool wants_energy, GLOBAL mixed *energies) {
    NO_UNROLL for (int task = BLOCK_ID; task < tasks; task += BLOCK_COUNT) {
        const Tally tally = run_task(scene, task);
        if (wants_energy)
            store_tally(energies, tally);
    }
}

PERTURBED_KERNEL(perturbed_terms, false, add_terms(&scene, tasks, wants_energy, energies))

#if !ANALYSIS

// The blocks take the states in turn, and each sets one partial energy. Every state has its own rows, and the
// same tasks in the same order, so what it shares with another cancels exactly.
FUNCTION void sum_state(Scene *scene, int tasks, int states, LOCAL mixed *partial, GLOBAL mixed *energies) {
    const PerturbedCounts counts = scene->counts;
    scene->rows +=
        (size_t)(BLOCK_ID % states) * ROWS_EACH * (counts.cores + counts.particles + counts.changing);
    mixed energy = 0;
    NO_UNROLL for (int task = BLOCK_ID / states; task < tasks; task += BLOCK_COUNT / states) energy +=
        run_task(scene, task).energy;
    energy = sum_over_block(partial, energy);
    if (LOCAL_ID == 0)
        energies[BLOCK_ID] = energy;
}

PERTURBED_KERNEL(perturbed_states, true, sum_state(&scene, tasks, states, partial, energies))

#endif
