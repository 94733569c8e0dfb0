// The virtual site of a constraint group, which is a weighted sum of its atoms. It has the thread after
// theirs. All threads of a block must call these functions together.
#include "step/atom.cl"

// Adds each atom's share of the force on the site to its own, if that is wanted.
FUNCTION void pass_site_force(Update update, Atom *atom, bool is_wanted) {
#if HAS_SITES
    LOCAL Post *posts = update.exchange->posts;
    posts[LOCAL_ID].motion.vector = atom->force;
    SYNC_GROUP();
    const int site = SITE_OF(atom->shape);
    if (is_wanted && site > 0)
        atom->force =
            mixed3_plus_times(atom->force, posts[group_start(atom) + site].motion.vector, atom->weight);
    SYNC_GROUP();
#endif
}

// From the positions at `start`.
FUNCTION void place_site(Update update, Atom *atom) {
#if HAS_SITES
    LOCAL Post *posts = update.exchange->posts;
    posts[LOCAL_ID].motion.start = mixed3_times(atom->start, atom->weight);
    SYNC_GROUP();
    const int site = SITE_OF(atom->shape), first = group_start(atom);
    if (site > 0 && site == PLACE_OF(atom->shape)) {
        atom->start = posts[first].motion.start;
        UNROLL for (int place = 1; place <= FEW_CONSTRAINTS; place++) {
            if (place < site)
                atom->start = mixed3_plus(atom->start, posts[first + place].motion.start);
        }
        atom->has_moved = true;
    }
    SYNC_GROUP();
#endif
}
