#include "reference/fft.h"

#include "base/box.h"

#include <math.h>

// Lines are transformed this many at a time, interleaved, so that the innermost loop is long and contiguous.
enum { BATCH = 16 };

Status fft_create(Owner *owner, const int size[3], Fft *fft) {
    *fft = (Fft){.size = {size[0], size[1], size[2]}};
    int longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        TRY(OWN_ARRAY(owner, fft->roots[axis], size[axis]));
        for (int i = 0; i < size[axis]; i++)
            fft->roots[axis][i] = (Complex){cos(2 * PI * i / size[axis]), sin(2 * PI * i / size[axis])};
        longest = size[axis] > longest ? size[axis] : longest;
    }
    TRY(OWN_ARRAY(owner, fft->lines[0], (size_t)longest * BATCH));
    return OWN_ARRAY(owner, fft->lines[1], (size_t)longest * BATCH);
}

// One pass of Stockham's algorithm: `done` interleaved transforms of length size / done become done * radix
// shorter ones.
static void split_by_radix(const Complex *roots, size_t size, size_t done, size_t radix, bool forward,
                           const Complex *restrict from, Complex *restrict to) {
    const size_t rest = size / done / radix, run = done * BATCH;
    for (size_t p = 0; p < rest; p++)
        for (size_t k = 0; k < radix; k++) {
            Complex *out = to + (radix * p + k) * run;
            for (size_t q = 0; q < run; q++)
                out[q] = (Complex){0};
            for (size_t j = 0; j < radix; j++) {
                const Complex *in = from + (p + j * rest) * run;
                Complex root = roots[(p + j * rest) * k * done % size];
                root.imaginary *= forward ? -1 : 1;
                for (size_t q = 0; q < run; q++) {
                    const Complex term = complex_product(in[q], root);
                    out[q].real += term.real;
                    out[q].imaginary += term.imaginary;
                }
            }
        }
}

// Takes its input from lines[0], and returns the buffer that holds the result.
static const Complex *transform_lines(Fft *fft, int axis, bool forward) {
    const size_t size = (size_t)fft->size[axis];
    int current = 0;
    for (size_t done = 1, radix = 2; done < size; done *= radix, current = !current) {
        while (size / done % radix != 0)
            radix++;
        split_by_radix(fft->roots[axis], size, done, radix, forward, fft->lines[current],
                       fft->lines[!current]);
    }
    return fft->lines[current];
}

void fft_execute(Fft *fft, Complex *data, bool forward) {
    const size_t points = (size_t)fft->size[0] * (size_t)fft->size[1] * (size_t)fft->size[2];
    size_t stride = 1;
    for (int axis = 2; axis >= 0; stride *= (size_t)fft->size[axis--]) {
        const size_t size = (size_t)fft->size[axis], line_count = points / size;
        for (size_t first = 0; first < line_count; first += BATCH) {
            Complex *starts[BATCH];
            for (size_t i = 0; i < BATCH; i++) { // a short batch repeats the last line
                const size_t line = first + i < line_count ? first + i : line_count - 1;
                starts[i] = data + line / stride * stride * size + line % stride;
            }
            for (size_t n = 0; n < size; n++)
                for (size_t i = 0; i < BATCH; i++)
                    fft->lines[0][n * BATCH + i] = starts[i][n * stride];
            const Complex *result = transform_lines(fft, axis, forward);
            for (size_t n = 0; n < size; n++)
                for (size_t i = 0; i < BATCH; i++)
                    starts[i][n * stride] = result[n * BATCH + i];
        }
    }
}
