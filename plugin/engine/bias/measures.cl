// Distances, angles and dihedrals of points, with their gradients.
#include "bonded/geometry.cl"

typedef struct Measure {
    real value;
    real3 gradient[4]; // by each point
} Measure;

// Each takes the vectors from one point to the next.

// Between points that coincide, the gradient is zero.
FUNCTION Measure measure_distance(real3 bond) {
    Measure distance;
    distance.value = sqrt(dot3(bond, bond));
    distance.gradient[1] = times(bond, distance.value > 0 ? 1 / distance.value : 0);
    distance.gradient[0] = times(distance.gradient[1], -1);
    return distance;
}

// theta = atan2(|a x b|, -a . b)
FUNCTION Measure measure_angle(real3 first, real3 second) {
    const real3 normal = vector_product(first, second);
    const real area = sqrt(dot3(normal, normal)), inverse = 1 / fmax(area, LEAST_AREA);
    Measure angle;
    angle.value = atan2(area, -dot3(first, second));
    angle.gradient[0] = times(vector_product(first, normal), inverse / dot3(first, first));
    angle.gradient[2] = times(vector_product(second, normal), inverse / dot3(second, second));
    angle.gradient[1] = times(plus(angle.gradient[0], angle.gradient[2]), -1);
    return angle;
}

// phi = atan2(|b| a . (b x c), (a x b) . (b x c))
// A dihedral that is exactly trans is pi, not -pi.
FUNCTION Measure measure_dihedral(real3 first, real3 axis, real3 last) {
    const real3 near = vector_product(first, axis), far = vector_product(axis, last);
    const real length = sqrt(dot3(axis, axis)), sine = length * dot3(first, far);
    const real size = atan2(fabs(sine), dot3(near, far));
    Measure dihedral;
    dihedral.value = sine < 0 ? -size : size;
    dihedral.gradient[0] = times(near, -length / dot3(near, near));
    dihedral.gradient[3] = times(far, length / dot3(far, far));
    balance_dihedral(first, axis, last, dihedral.gradient);
    return dihedral;
}
