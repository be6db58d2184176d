"""Prints the sections of a trace, leaving out what is no claim about the compiled graph."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

import sympy

from ..claims import floats
from ..claims.modules import Module
from ..claims.origins import Origin
from ..claims.terms import Term, UnsupportedTermError
from ..claims.trace import Condition, Section, Trace
from ..patching import versions
from ..text.printer import Printer, Text, symbol_name, symbols_of
from .entry import Entry, Guard


class Step(NamedTuple):
    expr: str
    compiled: str
    given: tuple[str, ...] | None
    kind: str
    stage: str
    origin: Origin
    path: tuple[str, ...] = ()  # the conditions on which its branch of `torch.cond` runs


class _NoClaimError(Exception):
    """The term is about a symbol that the compiled graph does not have."""


class Rendering:
    def __init__(
        self, trace: Trace, sections: Sequence[Section], entry: Entry | None = None
    ) -> None:
        self._shape_env: Any = trace.shape_env()
        self._traced = versions.traced_values(self._shape_env)
        self._entry = entry or Entry()
        self.printer = Printer(self._shape_env.unbacked_renamings)
        self.symbols: dict[str, Any] = {}  # those printed so far, by name
        self.skipped = sum((section.skipped for section in sections), Counter[str]())
        bound = (symbol for section in trace.sections for symbol in section.bound)
        self.bound = self.renamed((*bound, *trace.graph_asserts.bound))
        self.lowered = self.renamed(each for section in trace.sections for each in section.lowered)
        self._signs: dict[frozenset[Any], list[str]] = {}

    def renamed(self, symbols: Iterable[Any]) -> set[Any]:
        return {symbol for each in symbols for symbol in self.printer.text(each).symbols}

    def steps(self, sections: Sequence[Section], but_kinds: Container[str] = ()) -> list[Step]:
        claims = [
            claim._replace(path=section.path) if section.path else claim
            for section in sections
            for claim in section.claims
            if claim.kind not in but_kinds
        ]
        steps: dict[Any, Step] = {}
        for claim in floats.about_shapes(claims, self._is_float):
            given = claim.given if claim.given is None else claim.given + self._entry.inner_given
            printed = self._print([claim.expr, claim.compiled, *(given or ())])
            if printed is not None:
                (expr, compiled, *conditions), signs = printed
                texts = None if given is None else tuple(dict.fromkeys(conditions + signs))
                path = tuple(filter(None, map(self.code, claim.path)))
                step = Step(expr, compiled, texts, claim.kind, claim.stage, claim.origin, path)
                steps.setdefault((*step[:3], path), step)
        return list(steps.values())

    def _is_float(self, term: Term) -> bool:
        try:
            return self.printer.text(term).is_float
        except (UnsupportedTermError, RecursionError):
            return False

    def conditions(self, conditions: Iterable[Condition]) -> list[Condition]:
        """The distinct conditions, with their text in place of their terms."""
        texts: dict[str, Condition] = {}
        for condition in conditions:
            if (code := self.code(condition.term)) is not None:
                texts.setdefault(code, condition._replace(term=code))
        return list(texts.values())

    def modules(self, sections: Sequence[Section]) -> list[Module]:
        """With texts in place of their terms."""
        return [module.mapped(self.code) for section in sections for module in section.modules]

    def guards(self, conditions: Iterable[tuple[Term, str]]) -> list[Guard]:
        """Each condition comes with its reason."""
        codes = ((self.code(term), reason) for term, reason in conditions)
        return [Guard(code, (), reason) for code, reason in codes if code and code != "True"]

    def code(self, term: Term) -> str | None:
        printed = self._print([term])
        return None if printed is None else printed[0][0]

    def is_input(self, symbol: Any) -> bool:
        """Whether the symbol gets its value from the call, rather than from data or a loop."""
        return symbol in self._traced

    def _print(self, terms: Sequence[Term]) -> tuple[list[str], list[str]] | None:
        """The terms' code, and the signs that sympy assumed of the loop indices in them."""
        try:
            texts: list[Text] = [self.printer.text(term) for term in terms]
            signs = self._signs_of(symbols_of(texts))
        except UnsupportedTermError as error:
            self.skipped[str(error)] += 1
        except RecursionError:
            self.skipped["an expression nested too deeply"] += 1
        except _NoClaimError:
            pass
        else:
            return [text.code for text in texts], signs
        return None

    def _signs_of(self, symbols: frozenset[Any]) -> list[str]:
        """Once all the symbols are admitted, they count as printed."""
        if (signs := self._signs.get(symbols)) is None:
            signs = self._signs[symbols] = sorted(filter(None, map(self._admit, symbols)))
            self.symbols.update((symbol_name(symbol), symbol) for symbol in symbols)
        return signs

    def _admit(self, symbol: Any) -> str | None:
        if symbol in self._traced:
            if not self._traced[symbol].is_Number or symbol in self._entry.jagged:
                raise UnsupportedTermError("an outer size of a jagged tensor")
            sources = self._shape_env.var_to_sources.get(symbol)
            if sources and all(source.is_ephemeral() for source in sources):
                raise _NoClaimError  # scaffolding for the example value of a view
        elif symbol in self._shape_env.var_to_range:
            if symbol not in self.bound:
                raise _NoClaimError  # left behind by a retrace
        elif isinstance(symbol, (sympy.Wild, sympy.Dummy)):
            raise _NoClaimError  # part of a pattern
        elif symbol.is_nonnegative:
            return f"{int(bool(symbol.is_positive))} <= {symbol_name(symbol)}"
        return None
