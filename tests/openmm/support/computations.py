"""CustomIntegrators, written as lists of computations."""

import openmm as mm


def custom(*computations, kinetic=None, per_dof=("x1",), **global_variables):
    """Each computation is "variable = expression", "variable += expression" for a sum, or a method's name."""
    integrator = mm.CustomIntegrator(0.002)
    integrator.setRandomNumberSeed(7)
    for name in per_dof:
        integrator.addPerDofVariable(name, 0.25)
    for name, value in global_variables.items():
        integrator.addGlobalVariable(name, value)
    for text in computations:
        word, _, rest = text.partition(" ")
        if word in ("if", "while"):
            (integrator.beginIfBlock if word == "if" else integrator.beginWhileBlock)(rest)
        elif not rest:
            getattr(integrator, word)()
        elif rest.startswith("+="):
            integrator.addComputeSum(word, rest[2:])
        elif word in ("x", "v", *per_dof):
            integrator.addComputePerDof(word, rest[1:])
        else:
            integrator.addComputeGlobal(word, rest[1:])
    if kinetic:
        integrator.setKineticEnergyExpression(kinetic)
    return integrator


KICK = ("v = v + dt/2*f/m", "addConstrainVelocities")
DRIFT = (
    "x = x + dt/2*v",
    "x1 = x",
    "addConstrainPositions",
    "v = v + (x-x1)/(dt/2)",
    "addConstrainVelocities",
)


def left_to_stock():
    """Velocity Verlet, which starts with the forces that the latest evaluation has left."""
    interrupted_drift = (DRIFT[0], "a += m", *DRIFT[1:])
    return custom("addUpdateContextState", *KICK, *interrupted_drift, *DRIFT, *KICK, a=0)
