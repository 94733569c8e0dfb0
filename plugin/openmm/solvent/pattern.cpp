#include "openmm/solvent/pattern.h"

#include <lepton/Operation.h>
#include <lepton/ParsedExpression.h>

#include <algorithm>

using Lepton::ExpressionTreeNode;
using Lepton::Operation;

// NOLINTBEGIN(misc-no-recursion): as deep as the expressions

namespace fastnb {
namespace {

bool isConstant(const ExpressionTreeNode &node) {
    const Operation::Id id = node.getOperation().getId();
    return id != Operation::VARIABLE && id != Operation::CUSTOM &&
           std::all_of(node.getChildren().begin(), node.getChildren().end(), isConstant);
}

double valueOf(const ExpressionTreeNode &constant) {
    return Lepton::ParsedExpression(constant).evaluate();
}

} // namespace

bool Roles::matchVariable(std::string role, const ExpressionTreeNode &expression) {
    const bool isOfOneParticle = role.back() == '1' || role.back() == '2';
    if (expression.getOperation().getId() != Operation::VARIABLE)
        return !isOfOneParticle && isConstant(expression) && assign(role, valueOf(expression));
    std::string name = expression.getOperation().getName();
    if (isOfOneParticle) {
        if (name.back() != role.back())
            return false;
        name.pop_back();
        role.pop_back();
    }
    return assign(role, name);
}

bool Roles::matchChildren(const ExpressionTreeNode &pattern, const ExpressionTreeNode &expression,
                          bool isSwapped) {
    const std::vector<ExpressionTreeNode> &wanted = pattern.getChildren(), &given = expression.getChildren();
    const Operation &operation = pattern.getOperation();
    Roles tried = *this;
    if (operation.getId() == Operation::CUSTOM &&
        !tried.assign(operation.getName(), expression.getOperation().getName()))
        return false;
    for (size_t i = 0; i < wanted.size(); i++)
        if (!tried.match(wanted[i], given[isSwapped ? 1 - i : i]))
            return false;
    *this = std::move(tried);
    return true;
}

bool Roles::match(const ExpressionTreeNode &pattern, const ExpressionTreeNode &expression) {
    const Operation &operation = pattern.getOperation();
    const Operation::Id id = operation.getId();
    if (id == Operation::VARIABLE)
        return matchVariable(operation.getName(), expression);
    if (isConstant(pattern))
        return isConstant(expression) && valueOf(expression) == valueOf(pattern);
    if (id != expression.getOperation().getId() ||
        pattern.getChildren().size() != expression.getChildren().size())
        return false;
    const bool commutes = id == Operation::ADD || id == Operation::MULTIPLY;
    return matchChildren(pattern, expression, false) ||
           (commutes && matchChildren(pattern, expression, true));
}

} // namespace fastnb

// NOLINTEND(misc-no-recursion)
