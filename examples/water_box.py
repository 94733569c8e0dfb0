"""An ordinary OpenMM script, with the one line that puts it on fastnb.

Usage: python water_box.py [STEPS]
"""

import sys

import openmm as mm
from openmm import app, unit

import fastnb

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 1000

force_field = app.ForceField("amber14/tip3p.xml")
box = app.Modeller(app.Topology(), [])
box.addSolvent(force_field, boxSize=mm.Vec3(3, 3, 3) * unit.nanometer)
system = force_field.createSystem(box.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.9 * unit.nanometer)

fastnb.enable()

integrator = mm.LangevinMiddleIntegrator(300 * unit.kelvin, 1 / unit.picosecond, 2 * unit.femtosecond)
simulation = app.Simulation(box.topology, system, integrator)
simulation.context.setPositions(box.positions)
simulation.reporters.append(
    app.StateDataReporter(sys.stdout, max(steps // 5, 1), step=True, potentialEnergy=True, temperature=True)
)
simulation.step(steps)
print(fastnb.describe(simulation.context)[0])
