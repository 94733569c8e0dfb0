#include "openmm/custom/pair_code.h"

#include "openmm/custom/pair_term.h"
#include "openmm/expression/float_decisions.h"
#include "openmm/expression/statements.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace fastnb {
namespace {

// The pair kernels have dozens of copies of code that is inlined, and keep each derivative and each value in
// registers.
constexpr int LARGEST_INLINED = 250, LARGEST_SIZE = 2500, MOST_DERIVATIVES = 32, MOST_VALUES = 64;

// Three such factors still fit a float, and with none larger, a product that underflows is negligible.
constexpr double LARGEST_FACTOR = 1e12;

bool isExtremeFactor(double value) {
    return std::isfinite(value) && std::fabs(value) > LARGEST_FACTOR;
}

void requireAtMost(size_t count, size_t limit, const char *what) {
    if (count > limit)
        throw Error(FASTNB_LIMIT, "it has more than " + std::to_string(limit) + " " + what +
                                      ", and would take too long to compile");
}

bool isOfOneParticle(const Node &node) {
    const Dependence rest = node.dependence & ~on(GLOBALS);
    return rest == on(FIRST) || rest == on(SECOND);
}

bool isShared(const Node &node) {
    return (node.dependence & ~on(GLOBALS)) == 0;
}

bool isCheap(Op op) {
    return op == Op::Add || op == Op::Subtract || op == Op::Multiply || op == Op::Negate || op == Op::Min ||
           op == Op::Max || op == Op::Abs || op == Op::Step || op == Op::Delta || op == Op::Select;
}

NodeId asFirst(Graph &graph, NodeId id) {
    return graph.dependsOn(id, on(SECOND)) ? mirror(graph, id) : id;
}

// What a particle brings to its pairs. Each value takes registers, so one cheap step from others is none.
std::vector<NodeId> findValues(Graph &graph, const std::vector<NodeId> &outputs) {
    std::set<NodeId> wanted;
    const auto want = [&](NodeId id) {
        if (id != NO_NODE && isOfOneParticle(graph[id]))
            wanted.insert(asFirst(graph, id));
    };
    std::for_each(outputs.begin(), outputs.end(), want);
    for (const NodeId id : graph.reach(outputs))
        if (const Node node = graph[id]; !isOfOneParticle(node))
            std::for_each(node.arguments.begin(), node.arguments.end(), want);

    const auto isAtHand = [&](NodeId id) {
        return id == NO_NODE || isShared(graph[id]) || wanted.count(id) > 0;
    };
    std::vector<NodeId> values;
    for (const NodeId id : wanted)
        if (const Node node = graph[id];
            !isCheap(node.op) || !std::all_of(node.arguments.begin(), node.arguments.end(), isAtHand))
            values.push_back(id);
    return values;
}

std::string element(const char *array, size_t index) {
    return std::string(array) + "[" + std::to_string(index) + "]";
}

class Writer {
public:
    Writer(Graph &graph, std::vector<NodeId> outputs, NodeId multiplicity)
        : graph(graph), outputs(std::move(outputs)), multiplicity(multiplicity) {
        std::vector<NodeId> roots = this->outputs;
        if (multiplicity != NO_NODE)
            roots.push_back(multiplicity);
        values = findValues(graph, roots);
        for (const NodeId id : graph.reach(roots))
            if (const Node node = graph[id]; node.op == Op::Multiply && !isForHost(node))
                factors.insert({asFirst(graph, node.arguments[0]), asFirst(graph, node.arguments[1])});
    }

    std::string particleFunction() {
        Statements body(graph, [&](NodeId id) {
            const Node node = graph[id];
            return isShared(node)    ? enroll("globals", globals, id)
                   : isForHost(node) ? enroll("parameters", parameters, id)
                                     : "";
        });
        for (size_t i = 0; i < values.size(); i++)
            body.write(element("values", i) + " = " + body.nameOf(values[i]) + ";");
        size += body.size();
        return "FUNCTION void custom_particle(const real *parameters, GLOBAL const real *globals,\n"
               "                              GLOBAL const real *tables, real *values) {\n" +
               body.text() + "}\n";
    }

    std::string pairFunction(bool isSymmetric) {
        bool mayExchange = false;
        Statements body(graph, [&](NodeId id) { return inputOfPair(id, mayExchange); });
        body.write("CustomTerm term = {0};");
        std::string weight;
        if (multiplicity != NO_NODE) {
            body.write("const real multiplicity = " + body.nameOf(multiplicity) + ";");
            body.write("if (multiplicity == 0) return term;");
            weight = "fabs(multiplicity) * ";
            mayExchange = !isSymmetric;
        }
        for (size_t i = 0; i < outputs.size(); i++) {
            std::string line = i == 0   ? "term.energy"
                               : i == 1 ? "term.force"
                                        : element("term.derivatives", i - 2);
            body.write(line.append(" = ").append(weight).append(body.nameOf(outputs[i])).append(";"));
        }
        body.write("return term;");
        size += body.size();
        return std::string(body.size() > LARGEST_INLINED ? "LARGE_FUNCTION" : "FUNCTION") +
               " CustomTerm custom_pair(real r2, real inverse, const real *first, const real *second,\n"
               "    GLOBAL const real *globals, GLOBAL const real *tables) {\n" +
               body.text() + "}\n";
    }

    Hoisted hoisted(const std::vector<NodeId> &roots) const {
        Hoisted result = {Routine(graph, roots), {}};
        for (size_t i = 0; i < roots.size(); i++)
            if (factors.count(roots[i]) > 0)
                result.factors.push_back(int(i));
        return result;
    }

    bool hasExtremeConstant() const {
        return std::any_of(factors.begin(), factors.end(), [&](NodeId id) {
            return isExtremeFactor(graph[id].value) && graph[id].op == Op::Constant;
        });
    }

    int size = 0;
    std::vector<NodeId> values, globals, parameters;

private:
    static std::string enroll(const char *array, std::vector<NodeId> &members, NodeId id) {
        members.push_back(id);
        return element(array, members.size() - 1);
    }

    std::string inputOfPair(NodeId id, bool mayExchange) {
        if (isShared(graph[id]))
            return enroll("globals", globals, id);
        if (graph[id].op == Op::Input && graph.dependsOn(id, on(DISTANCE)))
            return graph[id].index == SQUARED_DISTANCE ? "r2" : "inverse";
        if (!isOfOneParticle(graph[id]))
            return "";
        const size_t index = std::find(values.begin(), values.end(), asFirst(graph, id)) - values.begin();
        if (index == values.size())
            return "";
        std::string own = element("first", index), other = element("second", index);
        if (graph.dependsOn(id, on(SECOND)))
            own.swap(other);
        return mayExchange ? "multiplicity < 0 ? " + other + " : " + own : own;
    }

    Graph &graph;
    const std::vector<NodeId> outputs;
    const NodeId multiplicity;
    std::set<NodeId> factors; // of the device's products, as of a first particle
};

} // namespace

std::vector<double> Hoisted::evaluate(const Inputs &inputs, const double *tables, bool &isExtreme) const {
    std::vector<double> values = routine.evaluate(inputs, tables);
    for (const int factor : factors)
        isExtreme = isExtreme || isExtremeFactor(values[factor]);
    return values;
}

PairCode::PairCode(const PairExpression &expression, std::optional<int> multiplicities, Products products)
    : derivativeCount(int(expression.derivativeGlobals.size())) {
    Graph graph = pairGraph(products);
    const NodeId energy = expression.energyIn(graph, Semantics::Kernel);
    NodeId multiplicity = NO_NODE;
    if (multiplicities) {
        const NodeId groupClass = graph.input(FIRST, int(expression.parameters.size()));
        multiplicity = expression.tables.lookUp(graph, *multiplicities,
                                                {groupClass, mirror(graph, groupClass)}, Semantics::Kernel);
    }
    Writer writer(graph, pairTerm(expression, graph, energy), multiplicity);
    source = writer.particleFunction() + "\n";
    source += writer.pairFunction(mirror(graph, energy) == energy);
    size = writer.size;
    valueCount = int(writer.values.size());
    hasExtremeConstant = writer.hasExtremeConstant();
    globals = writer.hoisted(writer.globals);
    parameters = writer.hoisted(writer.parameters);
    const NodeId decided = expression.isInFloats ? FloatDecisions(graph, isForHost)(energy) : energy;
    bothOrders = Routine(graph, {decided, mirror(graph, decided)});
}

void PairCode::checkLimits() const {
    requireAtMost(derivativeCount, MOST_DERIVATIVES, "derivatives");
    requireAtMost(valueCount, MOST_VALUES, "values for each particle");
    requireAtMost(size, LARGEST_SIZE, "operations for each pair");
}

} // namespace fastnb
