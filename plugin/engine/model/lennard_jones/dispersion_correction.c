#include "model/lennard_jones/dispersion_correction.h"

void dispersion_moments_add(DispersionMoments *moments, const Parameters *particle) {
    if (particle->epsilon == 0)
        return;
    double terms[REPULSION_POWER + 1] = {sqrt(particle->epsilon)};
    for (int n = 1; n <= REPULSION_POWER; n++)
        terms[n] = terms[n - 1] * particle->sigma;
    for (int n = 0; n <= REPULSION_POWER; n++)
        moments->mixed[n] += terms[n];
    moments->own_attraction += terms[0] * terms[ATTRACTION_POWER];
    moments->own_repulsion += terms[0] * terms[REPULSION_POWER];
}

void dispersion_moments_merge(DispersionMoments *moments, const DispersionMoments *more) {
    for (int n = 0; n <= REPULSION_POWER; n++)
        moments->mixed[n] += more->mixed[n];
    moments->own_attraction += more->own_attraction;
    moments->own_repulsion += more->own_repulsion;
}

// The sum of epsilon sigma^power over all ordered pairs. The binomial theorem separates the two particles of
// an arithmetic mean, so the cost is linear however many kinds of particle there are.
static double pair_sum(const DispersionMoments *moments, Mixing mixing, int power) {
    if (mixing == MIXING_GEOMETRIC)
        return moments->mixed[power / 2] * moments->mixed[power / 2];
    double sum = 0, binomial = 1;
    for (int n = 0; n <= power; n++) {
        sum += binomial * moments->mixed[n] * moments->mixed[power - n];
        binomial = binomial * (power - n) / (n + 1);
    }
    return ldexp(sum, -power);
}

PairCoefficients dispersion_mixed_sums(const DispersionMoments *moments, Mixing mixing) {
    return (PairCoefficients){
        .c12 = 4 * (pair_sum(moments, mixing, REPULSION_POWER) + moments->own_repulsion),
        .c6 = 4 * (pair_sum(moments, mixing, ATTRACTION_POWER) + moments->own_attraction)};
}

PairCoefficients dispersion_table_sums(const PairAdditions *additions, const int *type_sizes) {
    PairCoefficients sums = {0};
    const PairCoefficients *entry = additions->table;
    for (int a = 0; a < additions->type_count; a++)
        for (int b = 0; b < additions->type_count; b++, entry++) {
            const double pairs = (double)type_sizes[a] * (type_sizes[b] + (a == b));
            sums.c12 += pairs * entry->c12;
            sums.c6 += pairs * entry->c6;
            sums.c4 += pairs * entry->c4;
        }
    return sums;
}

double dispersion_correction(const PairCoefficients *tail, const PairCoefficients *sums, int particle_count) {
    if (sums->c12 == 0 && sums->c6 == 0 && sums->c4 == 0)
        return 0; // even if the tail is infinite
    return 2 * PI * particle_count / (particle_count + 1.0) *
           (sums->c12 * tail->c12 - sums->c6 * tail->c6 - sums->c4 * tail->c4);
}
