// An update's import for the evaluation that follows it in its plan. It gives what atoms/import.cl would. The
// plan's first evaluation has brought the parameters to their slots, and those stay.
#include "atoms/displacement.cl"
#include "step/atom.cl"

// What is known of an atom's slot before the atom has moved.
typedef struct Slot {
    int index;
    real3 anchor;
    real weight;
} Slot;

FUNCTION Slot load_slot(Update update, int atom, int index) {
    Slot slot = {index, make_real3(0, 0, 0), 0};
    if (atom >= 0 && (update.flags & IMPORTS_ATOMS)) {
        slot.anchor = xyz(update.anchors[atom]);
        slot.weight = update.sorted[index].w;
    }
    return slot;
}

// Returns the atom's displacement, which must reach report_displacement.
FUNCTION float import_position(Update update, Slot slot, SplitPosition stored) {
    const real3 position = update.is_periodic ? narrow_image_near(update.box, stored, slot.anchor)
                                              : plus(stored.rough, stored.correction);
    const float displacement = displacement_from(update.box, position, slot.anchor);
    update.sorted[slot.index] = with_w(position, slot.weight);
    update.displacements[slot.index] = displacement;
    report_unless_finite(update.state, stored);
    return displacement;
}
