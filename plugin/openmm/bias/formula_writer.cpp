#include "openmm/bias/formula_writer.h"

#include "openmm/expression/algebra.h"
#include "openmm/expression/derivative.h"
#include "openmm/expression/statements.h"

#include <lepton/CustomFunction.h>
#include <lepton/ParsedExpression.h>
#include <lepton/Parser.h>

#include <cmath>
#include <deque>

namespace fastnb {
namespace {

using Nodes = std::vector<NodeId>;

// In the graph, an input is whatever has its text from outside. A corner's name has none.
constexpr int WRITTEN = 1, CORNER_NAME = 2;

class Writer {
public:
    Writer(const BiasExpression &expression, Semantics semantics, NumberType type)
        : statements(
              graph, [this](NodeId id) { return textOf(id); }, type),
          expression(expression), semantics(semantics), type(type) {
        for (const std::string &name : expression.globals)
            names.define(name, input([this, name] { return constant({name, 0}); }));
        for (int i = 0; i < int(expression.tableNames.size()); i++)
            defineFunction(expression.tableNames[i], int(expression.tables.shape(i).axes.size()),
                           [this, i](const Nodes &arguments) {
                               return this->expression.tables.lookUp(graph, i, arguments, this->semantics);
                           });
    }

    // The text is asked for once, and only if it is needed.
    NodeId input(std::function<std::string()> text) {
        inputs.push_back(std::move(text));
        return graph.input(WRITTEN, int(inputs.size()) - 1);
    }

    NodeId input(const std::string &text) {
        return input([text] { return text; });
    }

    void defineFunction(const std::string &name, int argumentCount,
                        std::function<NodeId(const Nodes &)> call) {
        placeholders[name] = &storage.emplace_back(argumentCount);
        functions.define(name, std::move(call));
    }

    NodeId read() {
        const Lepton::ParsedExpression parsed =
            Lepton::Parser::parse(expression.text, placeholders).optimize();
        return translate(graph, parsed.getRootNode(), semantics,
                         [this](const Lepton::Operation &operation, const Nodes &arguments) {
                             return arguments.empty() ? names[operation.getName()]
                                                      : functions[operation.getName()](arguments);
                         });
    }

    WrittenFormula finish(NodeId result) {
        statements.write("return " + statements.nameOf(result) + ";");
        return {statements.text(), constants};
    }

    Graph graph;
    Names<NodeId> names;
    Statements statements;

private:
    std::string constant(FormulaConstant value) {
        constants.push_back(std::move(value));
        return "(" + std::string(type.name) + ")constants[" + std::to_string(constants.size() - 1) + "]";
    }

    // What the host's minimum or maximum gives for a NaN on either side.
    std::string hostChoice(const Node &node) {
        const std::string a = statements.nameOf(node.arguments[0]), b = statements.nameOf(node.arguments[1]);
        const bool keepsFirst = std::isnan(compute(node, NAN, 0, 0, nullptr));
        const bool keepsSecond = std::isnan(compute(node, 0, NAN, 0, nullptr));
        return "isnan(" + a + ") ? " + (keepsFirst ? a : b) + " : isnan(" + b + ") ? " +
               (keepsSecond ? b : a) + (node.op == Op::HostMin ? " : fmin(" : " : fmax(") + a + ", " + b +
               ")";
    }

    std::string textOf(NodeId id) {
        const Node node = graph[id];
        switch (node.op) {
        case Op::Constant:
            return constant({"", node.value});
        case Op::Input:
            if (node.dependence != on(WRITTEN))
                throw Error(FASTNB_UNSUPPORTED,
                            "its expression computes with the name of a particle or a group");
            return inputs[node.index]();
        case Op::IntegerPower: {
            const NodeId base =
                node.index > 0 ? node.arguments[0] : graph.make(Op::Reciprocal, node.arguments[0]);
            return statements.nameOf(bySquaring(graph, base, std::abs(node.index)));
        }
        case Op::HostMin:
        case Op::HostMax:
            return hostChoice(node);
        default:
            return "";
        }
    }

    const BiasExpression &expression;
    const Semantics semantics;
    const NumberType type;
    std::deque<std::function<std::string()>> inputs;
    std::vector<FormulaConstant> constants;
    Names<std::function<NodeId(const Nodes &)>> functions;
    std::deque<Lepton::PlaceholderFunction> storage;
    std::map<std::string, Lepton::CustomFunction *> placeholders;
};

// A distance, an angle or a dihedral m of coordinates a is an input, whose gradient the kernel knows. The
// derivatives of a term U are then those of
//
//     S = U + sum of w a,   in which each   w = dS/dm dm/da   is an input too.
class TermWriter : Writer {
public:
    explicit TermWriter(const Variable &variable)
        : Writer(variable.expression, Semantics::Kernel, {}), variable(variable) {
        for (size_t i = 0; i < variable.parameterNames.size(); i++)
            names.define(variable.parameterNames[i], input("term.parameters[" + std::to_string(i) + "]"));
        for (size_t corner = 0; corner < variable.cornerCount; corner++) {
            const std::string number = std::to_string(corner);
            statements.write(("const real3 corner" + number).append(" = corner_of(term, " + number + ");"));
            for (const char axis : AXES)
                coordinates.push_back(input("corner" + number + "." + axis));
        }
        nameGeometry();
    }

    WrittenFormula write() {
        const NodeId term = withinCutoff(read());
        extended = term;
        for (const auto &[weight, argument] : weighted)
            extended = graph.make(Op::Add, extended, graph.make(Op::Multiply, weight, argument));
        for (size_t corner = 0; corner < variable.cornerCount; corner++) {
            std::string call = "set_gradient(term, " + std::to_string(corner);
            for (size_t axis = 0; axis < 3; axis++)
                call += ", " + slopeBy(coordinates[3 * corner + axis]);
            statements.write(call + ");");
        }
        return finish(term);
    }

private:
    static constexpr std::string_view AXES = "xyz";
    static constexpr std::array MEASURES = {"distance", "angle", "dihedral"}; // of two, three and four points

    std::string slopeBy(NodeId input) { return statements.nameOf(derivative(graph, extended, input)); }

    std::string callOfMeasure(const Nodes &arguments) {
        std::string call = std::string("measure_") + MEASURES[arguments.size() / 3 - 2];
        for (size_t point = 3; point < arguments.size(); point += 3) {
            std::string apart = "make_real3";
            for (size_t i = point; i < point + 3; i++)
                apart += (i == point ? "(" : ", ") +
                         statements.nameOf(graph.make(Op::Subtract, arguments[i], arguments[i - 3]));
            call += (point == 3 ? "(" : ", ") +
                    (variable.isPeriodic ? "wrapped(term.box_rows, " + apart + ")" : apart) + ")";
        }
        return call + ")";
    }

    NodeId measure(const Nodes &arguments) {
        const auto [known, isNew] = measures.try_emplace(arguments);
        if (!isNew)
            return known->second;
        const std::string name = "measure" + std::to_string(measures.size());
        const NodeId value = input([this, name, arguments] {
            statements.write("const Measure " + name + " = " + callOfMeasure(arguments) + ";");
            return name + ".value";
        });
        for (size_t i = 0; i < arguments.size(); i++) {
            const NodeId weight = input([this, name, value, i] {
                statements.nameOf(value);
                return slopeBy(value) + " * " + name + ".gradient[" + std::to_string(i / 3) + "]." +
                       AXES[i % 3];
            });
            weighted.emplace_back(weight, arguments[i]);
        }
        return known->second = value;
    }

    NodeId measureCorners(const Nodes &corners) {
        Nodes arguments;
        for (const NodeId corner : corners) {
            if (graph[corner].op != Op::Input || !graph.dependsOn(corner, on(CORNER_NAME)))
                throw Error(FASTNB_UNSUPPORTED, "its expression measures what is no particle or group");
            for (int axis = 0; axis < 3; axis++)
                arguments.push_back(coordinates[3 * graph[corner].index + axis]);
        }
        return measure(arguments);
    }

    void nameGeometry() {
        const auto ofPoints = [this](const Nodes &arguments) { return measure(arguments); };
        if (variable.geometry == Geometry::Point) {
            for (size_t axis = 0; axis < 3; axis++)
                names.define({AXES[axis]}, coordinates[axis]);
            return defineFunction("periodicdistance", 6, ofPoints);
        }
        if (variable.geometry != Geometry::Particles && variable.geometry != Geometry::Groups)
            return names.define(variable.geometry == Geometry::Distance ? "r" : "theta",
                                measure(coordinates));
        for (size_t corner = 0; corner < variable.cornerCount; corner++) {
            const std::string number = std::to_string(corner + 1);
            names.define((variable.geometry == Geometry::Groups ? "g" : "p") + number,
                         graph.input(CORNER_NAME, int(corner)));
            for (size_t axis = 0; axis < 3; axis++)
                names.define(AXES[axis] + number, coordinates[3 * corner + axis]);
        }
        for (int points = 2; points <= 4; points++) {
            const std::string name = MEASURES[points - 2];
            defineFunction(name, points, [this](const Nodes &corners) { return measureCorners(corners); });
            defineFunction("point" + name, 3 * points, ofPoints);
        }
    }

    // The switch is 1 - 10 t^3 + 15 t^4 - 6 t^5, where t goes from 0 to 1 towards the cutoff.
    NodeId withinCutoff(NodeId term) {
        if (!variable.cutoff)
            return term;
        const NodeId r = measure(coordinates), zero = graph.constant(0);
        if (variable.switchDistance) {
            const NodeId past = graph.make(Op::Max, add(graph, r, -*variable.switchDistance), zero);
            const NodeId t = product(graph, {past}, 1 / (*variable.cutoff - *variable.switchDistance));
            const NodeId rest = add(graph, multiply(graph, t, add(graph, product(graph, {t}, -6), 15)), -10);
            term = multiply(graph, term, add(graph, multiply(graph, power(graph, t, 3), rest), 1));
        }
        return graph.make(Op::Select, graph.make(Op::Step, add(graph, r, -*variable.cutoff)), zero, term);
    }

    const Variable &variable;
    Nodes coordinates;
    std::map<Nodes, NodeId> measures;
    std::vector<std::pair<NodeId, NodeId>> weighted; // each w with its a
    NodeId extended = NO_NODE;                       // S
};

} // namespace

WrittenFormula writeTerm(const Variable &variable) {
    return TermWriter(variable).write();
}

// Stock evaluates this one on the host.
WrittenFormula writeBias(const BiasExpression &expression, const std::vector<std::string> &variableNames) {
    Writer writer(expression, Semantics::Host, {"precise", "PRECISE"});
    Nodes values;
    for (const std::string &name : variableNames) {
        values.push_back(writer.input("values[" + std::to_string(values.size()) + "]"));
        writer.names.define(name, values.back());
    }
    const NodeId energy = writer.read();
    for (size_t i = 0; i < values.size(); i++)
        writer.statements.write("slopes[" + std::to_string(i) + "] = " +
                                writer.statements.nameOf(derivative(writer.graph, energy, values[i])) + ";");
    return writer.finish(energy);
}

} // namespace fastnb
