// The kernel of an update. A thread takes one atom through UPDATE, which is the update's own code and comes
// before this. The atoms of a constraint group have neighbouring threads. A block has a copy of the noise's
// state, and gives its part of the update's sum, of the momentum and of the largest displacement.
#include "step/coupled_solutions.cl"
#include "step/forces.cl"
#include "step/import.cl"
#include "step/momentum.cl"
#include "step/noise.cl"

// What a block reads late in its work, when a wait for memory would hold up the whole step. The launch of the
// next kernel would take it out of the cache.
typedef struct Copies {
    DeviceBox box;
    precise values[CARRIED_VALUES];
    uint4 noise_state;
} Copies;

// Only CUDA's pointers can lead to either kind of memory. A barrier must follow.
FUNCTION void copy_near(Update *update, LOCAL Copies *copies) {
#if EARLY_LAUNCH
    UNROLL for (int word = LOCAL_ID; word < (int)(sizeof(DeviceBox) / sizeof(int)); word += UPDATE_BLOCK) {
        if (update->flags & IMPORTS_ATOMS)
            ((int *)&copies->box)[word] = ((const int *)update->box)[word];
    }
    if (LOCAL_ID < min(update->value_count, CARRIED_VALUES))
        copies->values[LOCAL_ID] = update->values[LOCAL_ID];
    update->box = &copies->box;
    if (!IS_GENERATED || update->value_count <= CARRIED_VALUES)
        update->values = copies->values;
#endif
}

// Returns its part of the block's totals.
FUNCTION Totals store_atom(Update update, const Atom *atom, Slot slot) {
    Totals totals = {{0, 0, 0, 0}};
    if (atom->index < 0)
        return totals;
    if (CHANGES_VELOCITIES || (update.flags & REMOVES_CM_MOTION))
        update.velocities[atom->index] = mixed3_with(atom->velocity, atom->inverse_mass);
    if (update.flags & SUMS_MOMENTUM)
        add_momentum_of(atom->velocity, atom->inverse_mass, update.momentum_scale, &totals);
    if (!atom->has_moved && !(update.flags & IMPORTS_ATOMS))
        return totals;
    const SplitPosition stored =
        atom->has_moved
            ? store_position(update.positions, update.corrections, atom->index, atom->start, atom->charge)
            : split_position(update.positions, update.corrections, atom->index);
    if (update.flags & IMPORTS_ATOMS)
        totals.columns[DISPLACEMENT_COLUMN] = FLOAT_BITS(import_position(update, slot, stored));
    return totals;
}

// What the first threads do once all have read the block's counts. Each has the total of one column.
FUNCTION void finish_block(Update update, LOCAL const Copies *copies, int turn, int64 total) {
    const int flags = update.flags;
    if (flags & REMOVES_CM_MOTION)
        turn = next_turn(turn);
    if (LOCAL_ID < DISPLACEMENT_COLUMN && (flags & SUMS_MOMENTUM))
        ATOMIC_ADD_64(momentum_at(update.momentum, turn) + LOCAL_ID, total);
    if (GLOBAL_ID < DISPLACEMENT_COLUMN && (flags & REMOVES_CM_MOTION))
        momentum_at(update.momentum, next_turn(turn))[LOCAL_ID] = 0;
    if (LOCAL_ID == DISPLACEMENT_COLUMN && (flags & IMPORTS_ATOMS))
        report_displacement(update.state, update.box, update.cutoff, update.list_radius, (uint)total);
    if (LOCAL_ID == 0 && (flags & REMOVES_CM_MOTION))
        update.momentum_turns[BLOCK_ID] = turn;
    if (DRAWS && LOCAL_ID == 0 && !(flags & STOCK_NOISE))
        advance_noise(update, copies->noise_state);
}

// A block mostly waits, for memory or for its own last result, so as many as possible are to be resident. For
// the same reason all loads come first, and all but the force's while the evaluation still runs.
SIZED_KERNEL(UPDATE_BLOCK, DOUBLE_PRECISION ? 2 : IS_GENERATED ? 4 : HAS_COUPLED ? 5 : 6)
void run_update(PARAMETERS(UPDATE_ARGUMENTS)) {
    READ_AHEAD_IF(flags & READS_AHEAD);
    SHARED Exchange exchange;
    SHARED Slot slots_of_block[UPDATE_BLOCK]; // which wait here, and not in registers
    Coupling coupling;
    SHARED Copies copies;
    Update update = {NAMES(UPDATE_ARGUMENTS) & exchange, &coupling};
    const int turn = momentum_turns[BLOCK_ID];
    Atom atom = load_lane(update);
    if (HAS_COUPLED)
        coupling = load_coupling(update, atom.index);
    const Slot slot = load_slot(update, atom.index, slot_of(update, atom.index));
    load_noise_state(update, &atom);
    copy_near(&update, &copies);
    slots_of_block[LOCAL_ID] = slot;
    if (DRAWS && LOCAL_ID == 0)
        copies.noise_state = atom.noise_state;
    draw_noise(update, &atom);
    if (EARLY_LAUNCH)
        SYNC_BLOCK();
    AWAIT_INPUTS();
    const Momentum drift = load_momentum(momentum, turn);
    const ForceParts parts = load_force_parts(update, READS_FORCES ? atom.index : NO_ATOM, slot.index);
    if (GLOBAL_ID == 0 && (flags & FROM_SORTED))
        end_evaluation(state);
    else if (GLOBAL_ID == 0 && (flags & IMPORTS_ATOMS))
        forget_blow_up(state);
    // From massless particles too, as OpenMM does on a GPU.
    if (flags & REMOVES_CM_MOTION)
        atom.velocity = without_cm_motion(atom.velocity, drift);
    if (READS_FORCES)
        take_force_parts(update, &atom, slot.index, parts);

    const mixed sum = UPDATE(update, &atom);

    const Totals totals = store_atom(update, &atom, slots_of_block[LOCAL_ID]);
#if SUMS
    SHARED mixed3 scratch[UPDATE_BLOCK];
    const mixed block_sum = block_total(scratch, UPDATE_BLOCK, make_mixed3(sum, 0, 0)).x;
    if (LOCAL_ID == 0)
        partial_sums[BLOCK_ID] = block_sum;
#endif
    const int64 total = column_total(exchange.posts, exchange.partial_totals, UPDATE_BLOCK, totals,
                                     flags & (SUMS_MOMENTUM | IMPORTS_ATOMS));
    if (LOCAL_ID < TOTAL_COLUMNS)
        finish_block(update, &copies, turn, total);
}
