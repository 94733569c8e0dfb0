// The transform against the sum that defines it.
#include "base/memory.h"
#include "model/systems.h"
#include "reference/fft.h"
#include "support/check.h"

static Complex defining_sum(const int size[3], const Complex *data, int wave, bool forward) {
    Complex sum = {0};
    for (int point = 0; point < size[0] * size[1] * size[2]; point++) {
        double turns = 0;
        for (int axis = 2, stride = 1; axis >= 0; stride *= size[axis--])
            turns += (double)(point / stride * (wave / stride) % size[axis]) / size[axis];
        const double angle = (forward ? -2 : 2) * PI * turns;
        sum.real += data[point].real * cos(angle) - data[point].imaginary * sin(angle);
        sum.imaginary += data[point].real * sin(angle) + data[point].imaginary * cos(angle);
    }
    return sum;
}

static void check_transform(const int size[3], bool forward) {
    const int count = size[0] * size[1] * size[2];
    uint64_t seed = 1;
    Complex *input, *output;
    CHECK_OK(ALLOCATE(input, count));
    CHECK_OK(ALLOCATE(output, count));
    for (int i = 0; i < count; i++) {
        input[i].real = test_random(&seed);
        input[i].imaginary = test_random(&seed);
        output[i] = input[i];
    }
    Fft fft;
    Owner owner = {0};
    CHECK_OK(fft_create(&owner, size, &fft));
    fft_execute(&fft, output, forward);
    for (int wave = 0; wave < count; wave++) {
        const Complex expected = defining_sum(size, input, wave, forward);
        CHECK_CLOSE(output[wave].real, expected.real, 1e-11);
        CHECK_CLOSE(output[wave].imaginary, expected.imaginary, 1e-11);
    }
    owner_release(&owner);
    free(input);
    free(output);
}

int main(void) {
    const int sizes[][3] = {{1, 1, 1}, {5, 6, 7}, {16, 3, 9}, {2, 37, 4}, {1, 2, 210}, {121, 1, 3}};
    for (int i = 0; i < 6; i++) {
        check_transform(sizes[i], true);
        check_transform(sizes[i], false);
    }
    return 0;
}
