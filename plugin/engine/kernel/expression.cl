// Arithmetic that generated code calls.
#include "kernel/prelude.cl"

// a / b from the inverse of b, in a fraction of a division's time. The remainder of the first guess is exact,
// so that the result rounds as the division's does:
//   q = a * inverse,   a / b = q + (a - q b) * inverse
// Where a term is infinite, the guess is already right.
FUNCTION precise quotient(precise a, precise b, precise inverse) {
    const precise guess = a * inverse, better = fma(fma(-guess, b, a), inverse, guess);
    return guess != 0 && isfinite(better) ? better : guess;
}

// Never fused with a sum, as it is not on the host. That would change where a step or a delta falls.
FUNCTION precise rounded_product(precise a, precise b) {
#if HAS_DOUBLES && defined(ROUNDED_PRODUCT)
    return ROUNDED_PRODUCT(a, b);
#else
    const volatile precise product = a * b;
    return product;
#endif
}

// By squaring, with the roundings of the host's.
FUNCTION precise integer_power(precise base, int exponent) {
    precise result = 1;
    if (exponent < 0)
        base = 1 / base;
    for (int rest = exponent < 0 ? -exponent : exponent; rest > 0; rest /= 2, base *= base)
        result = rounded_product(result, rest % 2 == 1 ? base : 1);
    return result;
}
