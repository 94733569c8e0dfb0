"""Replicas that stand in for a user's Context, and follow what the user changes in it."""

import functools
import inspect
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import openmm

from ._replicas import Replicas

_followers: "weakref.WeakSet[Followers]" = weakref.WeakSet()


def _following(context: Any) -> list["Followers"]:
    return [each for each in _followers if each.follows(context)]


def _wrap(kind: type, name: str, afterwards: Callable[..., None]) -> None:
    """OpenMM tells nobody of a change to a Context."""
    method = vars(kind)[name]
    if hasattr(method, "_is_followed"):
        return

    @functools.wraps(method)
    def call(*arguments: Any, **keywords: Any) -> Any:
        result = method(*arguments, **keywords)
        afterwards(method, *arguments, **keywords)
        return result

    call._is_followed = True  # type: ignore[attr-defined]
    setattr(kind, name, call)


def _repeat_update(update: Any, force: openmm.Force, *arguments: Any, **keywords: Any) -> None:
    for each in _following(arguments[0] if arguments else keywords.pop("context", None)):
        for replica in each.replicas:
            update(force, replica, *arguments[1:], **keywords)


def _start_anew(_: Any, context: openmm.Context, *__: Any, **___: Any) -> None:
    for each in _following(context):
        each.release()


def _descendants(kind: type) -> Iterator[type]:
    children: list[type] = kind.__subclasses__()
    for child in children:
        yield child
        yield from _descendants(child)


def _watch_for_changes() -> None:
    _wrap(openmm.Context, "reinitialize", _start_anew)
    for kind in _descendants(openmm.Force):
        # A method that is written in Python ends in one of these.
        if "updateParametersInContext" in vars(kind) and "__swig_destroy__" in vars(kind):
            _wrap(kind, "updateParametersInContext", _repeat_update)


@functools.cache
def _settings_of(kind: type) -> list[tuple[Any, Any]]:
    """The getter and the setter of each plain setting that OpenMM's class has."""
    own = next(base for base in kind.__mro__ if "__swig_destroy__" in vars(base))
    names = [name[3:] for name in dir(own) if name.startswith("get") and hasattr(own, "set" + name[3:])]
    # Each replica has its own seed, and no Context reads the expression again.
    names = [name for name in names if name not in ("RandomNumberSeed", "KineticEnergyExpression")]
    methods = [(getattr(own, "get" + name), getattr(own, "set" + name)) for name in names]
    return [(get, put) for get, put in methods if _needs_only_self(get)]


def _needs_only_self(method: Any) -> bool:
    others = list(inspect.signature(method).parameters.values())[1:]
    return all(each.default is not each.empty for each in others)


def _number(value: Any) -> Any:
    """A getter always uses the same unit."""
    return getattr(value, "_value", value)


def _copy_settings(original: openmm.Integrator, copies: list[openmm.Integrator]) -> None:
    kind: type = type(original)
    for get, put in _settings_of(kind):
        value = get(original)
        for each in copies:
            if _number(get(each)) != _number(value):
                put(each, value)
    if isinstance(original, openmm.CompoundIntegrator):
        for i in range(original.getNumIntegrators()):
            _copy_settings(original.getIntegrator(i), [each.getIntegrator(i) for each in copies])


class Followers:
    """`updateParametersInContext` reaches the replicas at once. All else does so in `catch_up`."""

    def __init__(self, context: openmm.Context, count: int) -> None:
        self._context, self._count = context, count
        self._replicas: Replicas | None = None
        _watch_for_changes()
        _followers.add(self)

    @property
    def replicas(self) -> Replicas:
        """After `catch_up`."""
        assert self._replicas is not None
        return self._replicas

    def follows(self, context: Any) -> bool:
        return self._replicas is not None and context is self._context

    def release(self) -> None:
        self._replicas = None

    def catch_up(self) -> bool:
        """Whether the replicas are new, and so have no positions."""
        context = self._context
        if self._replicas is not None:
            _copy_settings(context.getIntegrator(), [each.getIntegrator() for each in self._replicas])
            return False
        platform = context.getPlatform()
        properties = {name: platform.getPropertyValue(context, name) for name in platform.getPropertyNames()}
        self._replicas = Replicas(
            context.getSystem(), context.getIntegrator(), self._count, platform, properties
        )
        return True
