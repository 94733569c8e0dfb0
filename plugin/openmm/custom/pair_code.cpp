#include "openmm/custom/pair_code.h"

#include "openmm/custom/pair_term.h"
#include "openmm/expression/statements.h"

#include <algorithm>
#include <set>

namespace fastnb {
namespace {

bool isOfOneParticle(const Node &node) {
    const unsigned rest = node.dependence & ~ON_GLOBALS;
    return rest == ON_FIRST || rest == ON_SECOND;
}

bool isShared(const Node &node) {
    return (node.dependence & ~ON_GLOBALS) == 0;
}

bool isCheap(Op op) {
    return op == Op::Add || op == Op::Subtract || op == Op::Multiply || op == Op::Negate || op == Op::Min ||
           op == Op::Max || op == Op::Abs || op == Op::Step || op == Op::Delta || op == Op::Select;
}

NodeId asFirst(Graph &graph, NodeId id) {
    return graph.dependsOn(id, ON_SECOND) ? graph.mirror(id) : id;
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
        return "FUNCTION CustomTerm custom_pair(real r2, real inverse, const real *first, const real "
               "*second,\n"
               "                                GLOBAL const real *globals, GLOBAL const real *tables) {\n" +
               body.text() + "}\n";
    }

    std::vector<NodeId> values, globals, parameters;

private:
    static std::string enroll(const char *array, std::vector<NodeId> &members, NodeId id) {
        members.push_back(id);
        return element(array, members.size() - 1);
    }

    std::string inputOfPair(NodeId id, bool mayExchange) {
        if (isShared(graph[id]))
            return enroll("globals", globals, id);
        if (!isOfOneParticle(graph[id]))
            return "";
        const size_t index = std::find(values.begin(), values.end(), asFirst(graph, id)) - values.begin();
        if (index == values.size())
            return "";
        std::string own = element("first", index), other = element("second", index);
        if (graph.dependsOn(id, ON_SECOND))
            own.swap(other);
        return mayExchange ? "multiplicity < 0 ? " + other + " : " + own : own;
    }

    Graph &graph;
    const std::vector<NodeId> outputs;
    const NodeId multiplicity;
};

} // namespace

PairCode::PairCode(PairExpression &expression, NodeId multiplicity) {
    Graph &graph = expression.graph;
    Writer writer(graph, pairTerm(expression), multiplicity);
    source = writer.particleFunction() + "\n";
    source += writer.pairFunction(graph.mirror(expression.energy) == expression.energy);
    valueCount = int(writer.values.size());
    globals = Routine(graph, writer.globals);
    parameters = Routine(graph, writer.parameters);
}

} // namespace fastnb
