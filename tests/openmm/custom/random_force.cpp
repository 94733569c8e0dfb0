#include "random_force.h"

#include <random>

using namespace OpenMM;

namespace {

using Words = std::vector<std::string>;

// Each # is an expression. The arithmetic is there several times, since that is what gets regrouped.
const Words FORMS = {"(#+#)",
                     "(#+#)",
                     "(#-#)",
                     "(#-#)",
                     "(#*#)",
                     "(#*#)",
                     "(#*#*#)",
                     "(#*#*#)",
                     "(#/#)",
                     "(#/#)",
                     "(#/(#*#))",
                     "(-#)",
                     "(#^2)",
                     "(#^3)",
                     "(#^6)",
                     "(#^-7)",
                     "(#^1.5)",
                     "(#^-2.5)",
                     "(#^0.3)",
                     "(#^#)",
                     "sqrt(#)",
                     "exp(#)",
                     "log(#)",
                     "sin(#)",
                     "cos(#)",
                     "sec(#)",
                     "csc(#)",
                     "tan(#)",
                     "cot(#)",
                     "asin(#/3)",
                     "acos(#/3)",
                     "atan(#)",
                     "atan2(#,#)",
                     "sinh(#)",
                     "cosh(#)",
                     "tanh(#)",
                     "erf(#)",
                     "erfc(#)",
                     "step(#-0.8)",
                     "delta(floor(#))",
                     "square(#)",
                     "cube(#)",
                     "recip(#)",
                     "min(#,#)",
                     "max(#,#)",
                     "abs(#-0.8)",
                     "floor(#)",
                     "ceil(#)",
                     "select(step(#-0.8),#,#)",
                     "line(#)",
                     "ring(#)",
                     "plane(#,#)",
                     "torus(#,#)",
                     "space(#,#,#)",
                     "cell(#,#,#)",
                     "list(2+sin(#))",
                     "matrix(1+sin(#),2+cos(#))",
                     "block(1+sin(#),1+cos(#),2+sin(#))"};

class Draw {
public:
    explicit Draw(int seed) : engine(seed) {}

    // The standard's distributions differ between libraries.
    size_t below(size_t count) { return engine() % count; }
    double number() { return 0.2 + 1.3 * double(below(1000003)) / 1000003; }

    std::vector<double> numbers(size_t count) {
        std::vector<double> values(count);
        for (double &value : values)
            value = number();
        return values;
    }

    // On a grid of side 4, whose opposite faces are equal.
    std::vector<double> periodicNumbers(int dimensions) {
        const std::vector<double> inner = numbers(27);
        std::vector<double> values(size_t(1) << 2 * dimensions);
        for (size_t i = 0; i < values.size(); i++)
            values[i] = inner[i % 4 % 3 + 3 * (i / 4 % 4 % 3) + 9 * (i / 16 % 3)];
        return values;
    }

    std::string expression(const Words &leaves, int depth) {
        if (depth == 0 || below(8) == 0)
            return below(8) == 0 ? std::to_string(number()) : leaves[below(leaves.size())];
        std::string text;
        for (const char letter : FORMS[below(below(3) == 0 ? 16 : FORMS.size())])
            text += letter == '#' ? expression(leaves, depth - 1) : std::string(1, letter);
        return text;
    }

private:
    std::mt19937 engine;
};

void addTables(CustomNonbondedForce &force, Draw &draw) {
    force.addTabulatedFunction("line", new Continuous1DFunction(draw.numbers(7), 0.3, 1.9));
    force.addTabulatedFunction("ring", new Continuous1DFunction(draw.periodicNumbers(1), 0.4, 1.1, true));
    force.addTabulatedFunction("plane",
                               new Continuous2DFunction(4, 3, draw.numbers(12), 0.1, 2.1, -0.3, 1.4));
    force.addTabulatedFunction(
        "torus", new Continuous2DFunction(4, 4, draw.periodicNumbers(2), 0.1, 0.8, -0.3, 0.8, true));
    force.addTabulatedFunction(
        "space", new Continuous3DFunction(3, 4, 2, draw.numbers(24), -0.1, 2.1, -0.3, 1.7, -0.2, 2.5));
    force.addTabulatedFunction("cell", new Continuous3DFunction(4, 4, 4, draw.periodicNumbers(3), 0.1, 0.8,
                                                                -0.3, 0.8, 0.3, 1.2, true));
    force.addTabulatedFunction("list", new Discrete1DFunction(draw.numbers(4)));
    force.addTabulatedFunction("matrix", new Discrete2DFunction(3, 4, draw.numbers(12)));
    force.addTabulatedFunction("block", new Discrete3DFunction(3, 3, 4, draw.numbers(36)));
}

} // namespace

std::unique_ptr<CustomNonbondedForce> randomForce(int seed) {
    Draw draw(seed);
    auto force = std::make_unique<CustomNonbondedForce>("");
    Words leaves = {"r", "r", "r", "a1", "a2", "b1", "b2", "g", "h", "(a1*a2)", "(b1+b2)"};
    for (const char *const name : {"a", "b"})
        force->addPerParticleParameter(name);
    for (const char *const name : {"g", "h"})
        force->addGlobalParameter(name, draw.number());
    if (seed % 3 == 0) {
        force->addComputedValue("c", draw.expression({"a", "b", "g"}, 2));
        leaves.insert(leaves.end(), {"c1", "c2"});
    } else {
        for (const char *const name : {"h", "g"})
            force->addEnergyParameterDerivative(name);
    }
    const std::string shared = draw.expression(leaves, 2);
    leaves.insert(leaves.end(), {"x", "x"});
    force->setEnergyFunction(draw.expression(leaves, 3) + "; x=" + shared);

    addTables(*force, draw);
    for (int i = 0; i < 2; i++)
        force->addParticle(draw.numbers(2));
    force->setNonbondedMethod(CustomNonbondedForce::CutoffNonPeriodic);
    force->setCutoffDistance(1.6);
    force->setUseSwitchingFunction(seed % 4 == 0);
    force->setSwitchingDistance(0.7);
    // Its first set has the second particle, and it counts twice.
    for (int i = 0; seed % 5 == 0 && i < 2; i++)
        force->addInteractionGroup({1}, {0});
    return force;
}
