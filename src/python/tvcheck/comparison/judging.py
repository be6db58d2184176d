"""Tells a difference between two outcomes from what rounding, ties and chance explain."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch

from . import copies, rounding, screening
from .outcome import Outcome, Part
from .probes import Probe

# Differences below this share of a value, or of the tensor's typical value, need no probe.
_TOLERANCES = {32: 1e-4, 64: 1e-6}
_ROUNDINGS_IN_HALF = 4
_LEAST_SCALE = 1e-3
_SAMPLED = 4096
# A difference is explained if it is within this many times the widest swing of any probe.
_MARGIN = 3.0
_MOST_PROBES = 128
_BEYOND_DOUBT = ("dtype", "structure", "bounds")
RANDOM = "values that depend on random numbers"


@dataclass
class Suspect:
    """A part that differs. `wrong` marks the elements that nothing has explained yet."""

    part: Part
    differs: str
    eager: Any
    compiled: Any
    wrong: Any = None
    swing: Any = None

    @property
    def count(self) -> int:
        return 1 if self.wrong is None else int(self.wrong.sum())


def suspects(eager: Outcome, compiled: Outcome) -> Iterator[Suspect]:
    """Those of strides are no faults."""
    results = [[x for x in each.values if x.role == "result"] for each in (eager, compiled)]
    if results[0] != results[1]:
        yield Suspect(Part("call", 0), "structure", len(results[0]), len(results[1]))
        return
    for part in sorted(eager.values.keys() & compiled.values.keys(), key=_order):
        if (found := _suspect(part, eager.values[part], compiled.values[part])) is not None:
            yield found


def _order(part: Part) -> tuple[int, int]:
    return ("result", "input", "gradient").index(part.role), part.place


def _as_tensor(value: Any) -> torch.Tensor | None:
    """None for what has no numbers that can be compared."""
    if isinstance(value, (bool, int, float, complex)):
        exact = {float: torch.float64, complex: torch.complex128}.get(type(value))
        if isinstance(value, int) and abs(value) >= 2**63:
            return _as_tensor(float(value))
        return torch.tensor(value, dtype=exact, device="cpu")
    if isinstance(value, torch.Size) or _is_array(value):
        return torch.as_tensor(value.copy() if _is_array(value) else value, device="cpu")
    if isinstance(value, torch.Tensor) and value.layout in (torch.sparse_coo, torch.sparse_csr):
        return value.to_dense()
    return value if isinstance(value, torch.Tensor) and screening.is_plain_tensor(value) else None


def _is_array(value: Any) -> bool:
    return (
        type(value).__module__ == "numpy"
        and getattr(value, "dtype", None) is not None
        and value.dtype.kind in "biufc"
    )


def _is_label(value: Any) -> bool:
    return isinstance(value, (str, bytes, type(None), torch.dtype, torch.device))


def uncomparable(outcome: Outcome) -> set[str]:
    """Why some of its values cannot be compared."""
    return {
        f"a result that is a {type(each).__name__} of a kind that cannot be read"
        if isinstance(each, torch.Tensor)
        else f"a result that is a {type(each).__name__}"
        for each in outcome.values.values()
        if not _is_label(each) and _as_tensor(each) is None
    }


def _suspect(part: Part, want: Any, got: Any) -> Suspect | None:
    if want is got:
        return None
    a, b = _as_tensor(want), _as_tensor(got)
    if a is None or b is None:
        are_alike = want == got if _is_label(want) and _is_label(got) else a is b
        return None if are_alike else Suspect(part, "structure", want, got)
    if a.size() != b.size():
        return Suspect(part, "sizes", a, b)
    if a.dtype != b.dtype and isinstance(want, torch.Tensor) and isinstance(got, torch.Tensor):
        return Suspect(part, "dtype", a, b)
    if _exceeds_storage(b):
        return Suspect(part, "bounds", a, b)
    b = b.to(a.device)
    if not copies.are_same(a, b) and (wrong := _beyond_tolerance(a, b)).any():
        return Suspect(part, "values", a, b, wrong)
    if part.role == "result" and not copies.have_same_layout(a.size(), a.stride(), b.stride()):
        return Suspect(part, "strides", a, b)
    return None


def _exceeds_storage(tensor: torch.Tensor) -> bool:
    needed = copies.Layout.of(tensor).end * tensor.element_size()
    has_storage = tensor.numel() and not tensor._is_zerotensor()
    return bool(has_storage and needed > tensor.untyped_storage().nbytes())


def _gap(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """Infinite where just one is NaN."""
    if not rounding.is_inexact(a):
        return torch.where(a == b, 0.0, math.inf)
    a, b = copies.computable(a), copies.computable(b)
    gap = (a - b).abs().nan_to_num(math.inf, math.inf)
    return gap.masked_fill((a == b) | (a.isnan() & b.isnan()), 0.0)


def _typical(magnitudes: torch.Tensor) -> float:
    flat = magnitudes.flatten()
    sample = flat[:: max(1, flat.numel() // _SAMPLED) | 1]
    sample = sample[(sample > 0) & (sample < rounding.ORDINARY)]
    return float(sample.median()) if sample.numel() else 0.0


def _beyond_tolerance(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    if not rounding.is_inexact(a):
        return a != b
    limits = torch.finfo(a.dtype)
    share = _TOLERANCES.get(limits.bits, _ROUNDINGS_IN_HALF * limits.eps)
    size = copies.computable(a).abs()
    allowed = share * (size.nan_to_num(0.0, 0.0) + max(_typical(size), _LEAST_SCALE))
    # Where eager has no number, another order of operations may well have one.
    is_open = size.isnan() | (size.isinf() & copies.computable(b).isnan())
    return (_gap(a, b) > allowed) & ~is_open


def unexplained(
    found: list[Suspect], probe: Callable[[int], tuple[Probe, Outcome]], patience: int
) -> tuple[list[Suspect], set[str]]:
    """Probes until `patience` runs in a row explain nothing. Also gives what was left out."""
    left_out: set[str] = set()
    idle, before = 0, math.inf
    for number in range(_MOST_PROBES):
        if idle >= patience or all(each.differs in _BEYOND_DOUBT for each in found):
            break
        mode, outcome = probe(number)
        found = [each for each in found if _survives(each, mode, outcome, left_out)]
        count = sum(each.count for each in found)
        idle, before = idle + 1 if count == before else 0, count
    return found, left_out


def _survives(suspect: Suspect, mode: Probe, outcome: Outcome, left_out: set[str]) -> bool:
    error = outcome.error or (outcome.backward_error if suspect.part.role == "gradient" else None)
    if suspect.differs == "raises":
        if mode.has_random_error or mode.has_random_sizes:
            left_out.add(RANDOM)
            return False
        return (error is None) == (suspect.eager is None)
    if error is not None:
        left_out.add("a result that eager cannot compute once it rounds differently")
        return False
    if suspect.differs in _BEYOND_DOUBT:
        return True
    raw = outcome.values[suspect.part]
    if mode.has_random_sizes or (suspect.differs == "values" and mode.depends_on_chance(raw)):
        left_out.add(RANDOM)
        return False
    value = _as_tensor(raw)
    if value is None or value.size() != suspect.eager.size():
        return False
    if suspect.differs == "sizes":
        return True
    swing = _gap(suspect.eager, value)
    suspect.swing = swing if suspect.swing is None else torch.maximum(swing, suspect.swing)
    allowed = _MARGIN * (suspect.swing + _typical(suspect.swing))
    suspect.wrong &= (_gap(suspect.eager, suspect.compiled) > allowed) & allowed.isfinite()
    return bool(suspect.wrong.any())
