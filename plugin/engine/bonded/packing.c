#include "bonded/packing.h"

#include "bonded/lookup.h"

#include <stdlib.h>
#include <string.h>

// The interactions are numbered through, terms first.
typedef struct Packing {
    Interactions terms, pairs;
    bool *is_packed;
    Lookup lookup; // of all but the torsions, which no other interaction takes along
    Quad *quads;
    size_t count;
} Packing;

static const Quad EMPTY_QUAD = {{-1, -1, -1, -1}, {-1, -1, -1, -1}, 0, 0};

static const BondedAtoms *interaction_at(const Packing *packing, size_t index) {
    const size_t terms = packing->terms.count;
    return index < terms ? &packing->terms.items[index] : &packing->pairs.items[index - terms];
}

// The same for either order of the atoms.
typedef struct Key {
    int kind, low, high, centre;
} Key;

static Key key_of(BondedKind kind, const int *atoms) {
    const bool is_angle = kind == HARMONIC_ANGLE;
    const int first = atoms[0], last = atoms[is_angle ? 2 : 1];
    return (Key){(int)kind, first < last ? first : last, first < last ? last : first,
                 is_angle ? atoms[1] : -1};
}

static void fill_lookup(const Packing *packing, size_t total) {
    for (size_t index = 0; index < total; index++) {
        const BondedAtoms *interaction = interaction_at(packing, index);
        if (interaction->kind == PERIODIC_TORSION)
            continue;
        const Key key = key_of(interaction->kind, interaction->atoms);
        int *entry = lookup_first(&packing->lookup, &key, sizeof key);
        while (*entry != 0)
            entry = lookup_next(&packing->lookup, entry);
        *entry = (int)index + 1;
    }
}

static bool is_periodic(const Quad *quad) {
    return (quad->settings & PERIODIC_QUAD) != 0;
}

// One that is not packed yet and suits the quad, or -1.
static int find(const Packing *packing, const Quad *quad, BondedKind kind, const int *atoms) {
    const Key key = key_of(kind, atoms);
    const Lookup *lookup = &packing->lookup;
    for (const int *entry = lookup_first(lookup, &key, sizeof key); *entry;
         entry = lookup_next(lookup, entry)) {
        const int index = *entry - 1;
        if (packing->is_packed[index])
            continue;
        const BondedAtoms *other = interaction_at(packing, (size_t)index);
        const Key its = key_of(other->kind, other->atoms);
        if (memcmp(&key, &its, sizeof key) == 0 &&
            (kind == LISTED_PAIR || other->is_periodic == is_periodic(quad)))
            return index;
    }
    return -1;
}

static void add_term(Packing *packing, Quad *quad, size_t index) {
    const BondedAtoms *term = interaction_at(packing, index);
    quad->rows[term->kind] = term->first_term;
    quad->settings |= term->force_group << (int)term->kind * FORCE_GROUP_BITS;
    if (term->kind == PERIODIC_TORSION)
        quad->settings |= term->term_count << TERM_COUNT_SHIFT;
    packing->is_packed[index] = true;
}

// Says whether it may go there.
static bool add_pair(Packing *packing, Quad *quad, size_t index, int first, int second) {
    const BondedAtoms *pair = interaction_at(packing, index);
    const int bit = first < second ? PAIR_BIT(first, second) : PAIR_BIT(second, first);
    if (quad->pairs & bit || (pair->term_count > 0 && bit != PAIR_BIT(0, CORNERS - 1)))
        return false;
    quad->pairs |= bit;
    if (pair->term_count > 0)
        quad->rows[LISTED_PAIR] = pair->first_term;
    packing->is_packed[index] = true;
    return true;
}

// A warp goes through all corners that any of its threads has a pair of. These are enough for a force field.
static void take_pairs(Packing *packing, Quad *quad) {
    static const int CHOICES[][2] = {{0, 3}, {0, 2}, {0, 1}, {1, 2}};
    for (size_t i = 0; i < sizeof CHOICES / sizeof *CHOICES && packing->pairs.count > 0; i++) {
        const int first = CHOICES[i][0], second = CHOICES[i][1];
        const int atoms[] = {quad->atoms[first], quad->atoms[second]};
        const int index = atoms[1] < 0 ? -1 : find(packing, quad, LISTED_PAIR, atoms);
        if (index >= 0)
            add_pair(packing, quad, (size_t)index, first, second);
    }
}

static void reverse(int *atoms, int count) {
    for (int i = 0; i < count / 2; i++) {
        const int atom = atoms[i];
        atoms[i] = atoms[count - 1 - i];
        atoms[count - 1 - i] = atom;
    }
}

// A new quad for a term, with all shorter terms and pairs that it can take along. A term is the same from
// either end, so it starts from one that has the next shorter term to give.
static void start_quad(Packing *packing, size_t index) {
    const BondedAtoms *term = interaction_at(packing, index);
    Quad *quad = &packing->quads[packing->count++];
    *quad = EMPTY_QUAD;
    memcpy(quad->atoms, term->atoms, sizeof quad->atoms);
    quad->settings = term->is_periodic ? PERIODIC_QUAD : 0;
    add_term(packing, quad, index);
    const int shorter = (int)term->kind - 1;
    if (shorter >= 0 && find(packing, quad, (BondedKind)shorter, quad->atoms) < 0)
        reverse(quad->atoms, term->kind == PERIODIC_TORSION ? 4 : 3);
    for (int kind = shorter; kind >= 0; kind--) {
        const int other = find(packing, quad, (BondedKind)kind, quad->atoms);
        if (other >= 0)
            add_term(packing, quad, (size_t)other);
    }
    take_pairs(packing, quad);
}

// The corner that has this atom, or else the first free one from `start` on, which then gets it; CORNERS if
// there is neither.
static int corner_for(Quad *quad, int atom, int start) {
    for (int corner = 0; corner < CORNERS; corner++)
        if (quad->atoms[corner] == atom)
            return corner;
    int corner = start;
    while (corner < CORNERS && quad->atoms[corner] >= 0)
        corner++;
    if (corner < CORNERS)
        quad->atoms[corner] = atom;
    return corner;
}

static bool join_quad(Packing *packing, Quad *quad, size_t index) {
    const BondedAtoms *pair = interaction_at(packing, index);
    Quad joined = *quad;
    const int first = corner_for(&joined, pair->atoms[0], 0);
    const int second = corner_for(&joined, pair->atoms[1], pair->term_count > 0 ? CORNERS - 1 : 0);
    if (first == CORNERS || second == CORNERS || !add_pair(packing, &joined, index, first, second))
        return false;
    *quad = joined;
    return true;
}

// Pairs that follow one another share a quad while they fit, as those of a water do.
static void pack_other_pairs(Packing *packing, size_t total) {
    Quad *open = NULL;
    for (size_t index = packing->terms.count; index < total; index++) {
        if (packing->is_packed[index] || (open && join_quad(packing, open, index)))
            continue;
        open = &packing->quads[packing->count++];
        *open = EMPTY_QUAD;
        join_quad(packing, open, index);
    }
}

static int central_atom(const Quad *quad) {
    return quad->atoms[quad->atoms[1] >= 0];
}

static int compare_quads(const void *left, const void *right) {
    const Quad *a = left, *b = right;
    if (central_atom(a) != central_atom(b))
        return central_atom(a) < central_atom(b) ? -1 : 1;
    return memcmp(a, b, sizeof *a);
}

Status pack_quads(Owner *owner, Interactions terms, Interactions pairs, Quad **quads, size_t *count) {
    const size_t total = terms.count + pairs.count;
    Packing packing = {.terms = terms, .pairs = pairs};
    TRY(OWN_ARRAY(owner, packing.is_packed, total));
    TRY(OWN_ARRAY(owner, packing.quads, total));
    TRY(lookup_initialize(&packing.lookup, owner, terms.count > 0 ? total : 0));
    if (terms.count > 0)
        fill_lookup(&packing, total);
    for (int kind = PERIODIC_TORSION; kind >= HARMONIC_BOND; kind--)
        for (size_t index = 0; index < terms.count; index++)
            if ((int)terms.items[index].kind == kind && !packing.is_packed[index])
                start_quad(&packing, index);
    pack_other_pairs(&packing, total);
    qsort(packing.quads, packing.count, sizeof *packing.quads, compare_quads);
    *quads = packing.quads;
    *count = packing.count;
    return STATUS_OK;
}
