// Random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). A number depends only on the key,
// the count of updates that have drawn, the user's index of the atom, and which draw of the update it is.
#include "step/atom.cl"

// A state is the tag, the key, and the low and the high half of the count. Each block has a copy, so that
// none waits for another; the one in OpenMM's buffer is for checkpoints.
// One thread of a block does this, once all have read it.
FUNCTION void advance_noise(Update update, uint4 state) {
    state.z++;
    state.w += state.z == 0;
    update.noise_states[BLOCK_ID] = state;
    if (BLOCK_ID == 0)
        *(GLOBAL uint4 *)update.stock_noise = state;
}

FUNCTION uint4 philox(uint4 counter, uint key, uint second_key) {
    UNROLL for (int round = 0; round < 10; round++) {
        const uint64 first = (uint64)0xD2511F53u * counter.x, second = (uint64)0xCD9E8D57u * counter.z;
        counter = MAKE(uint4, (uint)(second >> 32) ^ counter.y ^ key, (uint)second,
                       (uint)(first >> 32) ^ counter.w ^ second_key, (uint)first);
        key += 0x9E3779B9u;
        second_key += 0xBB67AE85u;
    }
    return counter;
}

FUNCTION uint4 random_bits(Update update, const Atom *atom, int draw) {
    const uint4 state = atom->noise_state;
    return philox(MAKE(uint4, (uint)atom->particle, (uint)draw, state.z, state.w), state.y, state.x);
}

FUNCTION real3 stock_numbers(Update update, int element) {
    const float4 numbers = update.stock_noise[update.noise_offset + max(element, 0)];
    return make_real3(numbers.x, numbers.y, numbers.z);
}

FUNCTION real3 stock_gaussian(Update update, const Atom *atom, int draw) {
    return stock_numbers(update, draw * update.atom_count + atom->index);
}

// Above 0, and up to 1.
FUNCTION float fraction_of(uint bits) {
    return ((float)bits + 0.5f) * 0x1p-32f;
}

// Two normal numbers, by Box and Muller's method. OpenMM's CUDA kernels take the same quick instructions.
FUNCTION float2 normal_pair(uint radius_bits, uint angle_bits) {
    const float half_turns = 2 * fraction_of(angle_bits) - 1;
#if HAS_APPROXIMATE_MATH
    const float radius = sqrt(fmax(-1.38629436f * approximate_log2(fraction_of(radius_bits)), 0.0f));
    const float angle = 3.14159265f * half_turns;
    return MAKE(float2, radius * approximate_cos(angle), radius * approximate_sin(angle));
#else
    const float radius = sqrt(-2 * log(fraction_of(radius_bits)));
    return MAKE(float2, radius * cospi(half_turns), radius * sinpi(half_turns));
#endif
}

FUNCTION real3 own_gaussian(Update update, const Atom *atom, int draw) {
    const uint4 bits = random_bits(update, atom, draw);
    const float2 first = normal_pair(bits.x, bits.y), second = normal_pair(bits.z, bits.w);
    return make_real3(first.x, first.y, second.x);
}

FUNCTION real3 gaussian(Update update, const Atom *atom, int draw) {
    return update.flags & STOCK_NOISE ? stock_gaussian(update, atom, draw) : own_gaussian(update, atom, draw);
}

FUNCTION void load_noise_state(Update update, Atom *atom) {
    if (DRAWS)
        atom->noise_state = update.noise_states[IS_REHEARSAL ? 0 : BLOCK_ID];
}

// For a built-in update. A generated one draws where it needs to.
FUNCTION void draw_noise(Update update, Atom *atom) {
    if (DRAWS && !IS_GENERATED)
        atom->noise = gaussian(update, atom, 0);
}

#if IS_GENERATED

FUNCTION float normal_quantile(real value) {
    return fmin(0.5f * erfc(-0.70710678f * (float)value), 0x1.fffffep-1f);
}

// From 0, and below 1.
FUNCTION real3 uniform(Update update, const Atom *atom, int draw) {
    if (update.flags & STOCK_NOISE) {
        const real3 normal = stock_gaussian(update, atom, draw);
        return make_real3(normal_quantile(normal.x), normal_quantile(normal.y), normal_quantile(normal.z));
    }
    const uint4 bits = random_bits(update, atom, draw);
    return times(make_real3((real)(bits.x >> 8), (real)(bits.y >> 8), (real)(bits.z >> 8)), 0x1p-24f);
}

#endif
