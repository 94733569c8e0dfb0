"""openmmtools' multistate samplers, with a Context for each replica. Importing this needs openmmtools."""

import logging
from typing import Any

import mpiplus
import openmm
from openmmtools import multistate, states

from . import _sampler_batch as batch
from ._replicas import Replicas

__all__ = ["MultiStateSampler", "ReplicaExchangeSampler", "ReplicasMixin"]

_logger = logging.getLogger(__name__)


class _Share:
    """The replicas of one sampler that this MPI rank computes, and their Contexts."""

    def __init__(self, count: int) -> None:
        world = mpiplus.get_mpicomm()
        self.rank: int = 0 if world is None else world.rank
        self.ids = range(self.rank, count, 1 if world is None else world.size)  # as mpiplus deals them
        self.results: dict[int, Any] = {}
        self.replicas: Replicas | None = None
        self._made_for: object = None
        self._objections: set[str] = set()

    def report(self, work: str, reason: str) -> None:
        if reason not in self._objections:
            _logger.warning("fastnb: openmmtools' own code will %s the replicas, since %s", work, reason)
            self._objections.add(reason)

    def prepare(self, ensembles: list[Any], moves: list[Any], cache: Any) -> Replicas | None:
        """The moves may change between iterations, as they do for an equilibration."""
        if reason := batch.objection_to(ensembles, moves):
            self.report("move and score", reason)
            return None
        system = ensembles[0]._standard_system_hash
        wanted = system, batch.integrator_kind(ensembles[0], moves[0]), batch.device_of(cache)
        if wanted != self._made_for:
            self.replicas, self._made_for = None, wanted
            try:
                self.replicas = batch.create_replicas(ensembles[0], moves[0], len(self.ids), cache, self.rank)
            except openmm.OpenMMException as error:
                self.report("move and score", str(error).removeprefix("fastnb: "))
        return self.replicas


class ReplicasMixin(multistate.MultiStateSampler):
    """Makes a subclass of openmmtools' MultiStateSampler move and score its replicas through `Replicas`.

    Put it first among the bases. The options and the storage files stay those of the other base.
    """

    # openmmtools asks for one replica at a time. The first request of a round computes the whole share, so
    # that mpiplus still gathers the results, and passes an exception on to the other ranks.
    _fastnb_share: _Share | None = None
    _fastnb_round_begins = False

    def _propagate_replicas(self) -> None:
        self._fastnb_round_begins = True
        super()._propagate_replicas()

    def _compute_energies(self) -> None:
        self._fastnb_round_begins = True
        super()._compute_energies()

    def _propagate_replica(self, replica_id: int) -> Any:
        return self._fastnb_result(replica_id, "move", super()._propagate_replica, self._fastnb_propagate)

    def _compute_replica_energies(self, replica_id: int) -> Any:
        return self._fastnb_result(replica_id, "score", super()._compute_replica_energies, self._fastnb_score)

    def _fastnb_result(self, replica_id: int, work: str, inherited: Any, compute_share: Any) -> Any:
        if self._fastnb_share is None or self._fastnb_share.ids.stop != self.n_replicas:
            self._fastnb_share = _Share(self.n_replicas)
        share = self._fastnb_share
        if self._fastnb_round_begins:
            self._fastnb_round_begins, share.results = False, {}
            if inherited.__func__ is not getattr(multistate.MultiStateSampler, inherited.__name__):
                share.report(work, f"the sampler has its own {inherited.__name__}")
            elif replicas := share.prepare(
                self._thermodynamic_states, self._mcmc_moves, self.sampler_context_cache
            ):
                share.results = compute_share(share, replicas)
        return share.results.pop(replica_id) if replica_id in share.results else inherited(replica_id)

    def _fastnb_propagate(self, share: _Share, replicas: Replicas) -> dict[int, Any]:
        jobs = []
        for replica_id in share.ids:
            state_id = self._replica_thermodynamic_states[replica_id]
            state, move = self._thermodynamic_states[state_id], self._mcmc_moves[state_id]
            jobs.append(batch.Job(self._sampler_states[replica_id], state, move))
        results = {}
        for replica_id, job, succeeded in zip(share.ids, jobs, batch.propagate(replicas, jobs), strict=True):
            if succeeded:
                results[replica_id] = job.sample.__getstate__(ignore_velocities=False)
            else:
                _logger.warning("fastnb: replica %d failed, so openmmtools will restart its move", replica_id)
        return results

    def _fastnb_score(self, share: _Share, replicas: Replicas) -> dict[int, Any]:
        cache = self.energy_context_cache
        if batch.device_of(cache) != batch.device_of(self.sampler_context_cache):
            share.report("score", "the two context caches have different platforms or properties")
            return {}
        samples = [self._sampler_states[replica_id] for replica_id in share.ids]
        table = batch.reduced_potentials(replicas, samples, self._thermodynamic_states)
        return {
            replica_id: (
                row[self._neighborhood(self._replica_thermodynamic_states[replica_id])],
                # These usually have Systems of their own.
                states.reduced_potential_at_states(sample, self._unsampled_states, cache),
            )
            for replica_id, sample, row in zip(share.ids, samples, table, strict=True)
        }


class MultiStateSampler(ReplicasMixin):
    """openmmtools' class of this name, on `Replicas`."""


class ReplicaExchangeSampler(ReplicasMixin, multistate.ReplicaExchangeSampler):
    """openmmtools' class of this name, on `Replicas`."""
