// The atom that one thread of an update moves, in its registers.
#include "kernel/sums.cl"
#include "step/arguments.h"
#include "step/exchange.cl"

// Where a thread stands among an update's calls for coupled constraints; see coupled_solutions.cl.
typedef struct Coupling {
    int calls;          // so far
    int owner, witness; // the threads of coupled.cl that have its atom; see Partition
#if IS_REHEARSAL
    int first_call, open_call; // the first that this launch solves, and the one that it is to solve now
    mixed3 latest;             // the solution of the call before that
    // What the open call was given.
    mixed3 start, vector;
    bool of_shifts;
    GLOBAL mixed4 *variable_copies;
#endif
} Coupling;

typedef struct Update {
    MEMBERS(UPDATE_ARGUMENTS)
    LOCAL Exchange *exchange;
    Coupling *coupling;
} Update;

// A thread without an atom has a massless one, which is never stored.
typedef struct Atom {
    int index;    // in OpenMM's order, or NO_ATOM
    int particle; // the user's index
    int shape;    // of its constraint group; see layout.h
    mixed square; // of the length of the constraint that it owns, or zero
    mixed weight; // in its group's virtual site
    real charge;
    mixed inverse_mass;
    // It is at `start` + `shift`. Constraints act along the bonds as they are at `start`.
    mixed3 start, shift, velocity, force;
    bool has_moved; // so that `start` is to be stored
    uint4 noise_state;
    real3 noise; // a built-in integrator's normal numbers
} Atom;

// The thread that has the first atom of the constraint group.
FUNCTION int group_start(const Atom *atom) {
    return LOCAL_ID - PLACE_OF(atom->shape);
}

// Outside any constraint group. Only loads are in the branch, so that no later load waits for them.
FUNCTION Atom load_atom(Update update, int index) {
    real4 position = with_w(make_real3(0, 0, 0), 0);
    real3 correction = make_real3(0, 0, 0);
    mixed4 velocity = mixed3_with(make_mixed3(0, 0, 0), 0);
    Atom atom;
    atom.index = atom.particle = index;
    if (index >= 0) {
        position = update.positions[index];
        correction = split_position(update.positions, update.corrections, index).correction;
        velocity = update.velocities[index];
        atom.particle = update.particles[index];
    }
    const SplitPosition split = {xyz(position), correction};
    atom.shape = 0;
    atom.square = atom.weight = 0;
    atom.charge = position.w;
    atom.inverse_mass = velocity.w;
    atom.start = joined(split);
    atom.velocity = mixed3_of(velocity);
    atom.shift = atom.force = make_mixed3(0, 0, 0);
    atom.has_moved = false;
    return atom;
}

FUNCTION Atom load_lane(Update update) {
    const int2 lane = update.lanes[GLOBAL_ID];
    const mixed square = update.squares[GLOBAL_ID], weight = HAS_SITES ? update.weights[GLOBAL_ID] : 0;
    Atom atom = load_atom(update, lane.x);
    atom.shape = lane.y;
    atom.square = square;
    atom.weight = weight;
    return atom;
}

// A massless atom stays where it is.
FUNCTION void commit_shift(Atom *atom) {
    if (atom->inverse_mass != 0) {
        atom->start = mixed3_plus(atom->start, atom->shift);
        atom->has_moved = true;
    }
    atom->shift = make_mixed3(0, 0, 0);
}

// A per-atom variable of a generated update. They lie in the user's order, which never changes.
FUNCTION GLOBAL mixed4 *stored_variable(Update update, const Atom *atom, int variable) {
    return update.variables + (int64)variable * update.atom_count + atom->particle;
}

// A rehearsal changes only a copy.
FUNCTION GLOBAL mixed4 *variable_of(Update update, const Atom *atom, int variable) {
#if IS_REHEARSAL
    return update.coupling->variable_copies + (int64)variable * update.coupled_threads + GLOBAL_ID;
#else
    return stored_variable(update, atom, variable);
#endif
}
