"""A batch whose members have one System."""

from collections.abc import Mapping

import openmm

from ._batch import Batch
from ._library import address, as_int, library


class Replicas(Batch):
    """`count` ordinary Contexts of `system` that share a device, and run on fastnb without `enable()`.

    Each has a copy of `integrator` with a seed of its own, and its own positions, box and parameters.
    """

    _NOUN = "replica"

    def __init__(
        self,
        system: openmm.System,
        integrator: openmm.Integrator,
        count: int,
        platform: openmm.Platform | None = None,
        properties: Mapping[str, str] | None = None,
    ) -> None:
        pointer = self._create(
            library.fastnb_replicas_create,
            address(system, openmm.System),
            address(integrator, openmm.Integrator),
            as_int(count),
            platform=platform,
            properties=properties,
        )
        self._adopt(pointer, [system] * count, [integrator] * count)
