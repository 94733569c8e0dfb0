// A complex three-dimensional Fourier transform of any size.
#pragma once

#include "base/owner.h"

#include <stdbool.h>

typedef struct Complex {
    double real, imaginary;
} Complex;

static inline Complex complex_product(Complex a, Complex b) {
    return (Complex){a.real * b.real - a.imaginary * b.imaginary,
                     a.real * b.imaginary + a.imaginary * b.real};
}

// The squared magnitude.
static inline double complex_norm(Complex a) {
    return a.real * a.real + a.imaginary * a.imaginary;
}

typedef struct Fft {
    int size[3];
    Complex *roots[3]; // of unity
    Complex *lines[2];
} Fft;

Status fft_create(Owner *owner, const int size[3], Fft *fft);

// In place and unnormalised, with the last axis contiguous. Forward is exp(-i k x). The cost a point is the
// sum of the sizes' prime factors.
void fft_execute(Fft *fft, Complex *data, bool forward);
