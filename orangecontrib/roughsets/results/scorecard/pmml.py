"""A scorecard as a PMML 4.4 Scorecard, the standard that scoring engines read."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from importlib.metadata import version
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from ...core.models.ranges import Ranges
from ...core.scorecard.card import N_REASONS, CardTerm
from .lines import CardText

#: Each column's baseline is moved by this much more than the last one's. A line with the average
#: points is then no reason, and of equal reasons the earlier column comes first, as in `explain`.
_TIE_BREAK = 1e-9
_DAY = 86_400
#: XML 1.0 has no way to write these.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class InputColumn(NamedTuple):
    name: str
    data_type: str  #: "string", "double", "date", "time" or "dateTime"
    missing: Sequence[str] = ()  #: the cells that stand for a missing one


def scorecard_pmml(
    text: CardText, columns: Sequence[InputColumn], reasons: Mapping[str, tuple[str, str]]
) -> str:
    """`reasons` has the user's code and wording by a column's name. The name is the default."""
    if len(text.card.start) > 1:
        raise ValueError(
            "A PMML Scorecard has one total, and this card has one for each class. Copy it as SQL, "
            "or join the decision's values into two in Decision Table."
        )
    document = _Writer(text, columns, reasons).document()
    indent(document)
    written = tostring(document, encoding="unicode")
    if found := _CONTROLS.search(written):
        raise ValueError(
            f"A name or a category has the control character {found[0]!r}, which PMML cannot "
            "hold. Remove it from the file, or rename it in Edit Domain."
        )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{written}\n'


class _Field:
    """One input column. Categories are compared in any letter case, as the model does."""

    def __init__(self, column: InputColumn, text: CardText) -> None:
        self.name, self.data_type, self.missing = column
        self.tested = self.name  #: the field that predicates read
        self.values = list(text.legend.categories.get(self.name, ()))
        folded = [value.strip().lower() for value in self.values]
        if folded and len(set(folded)) == len(folded):
            self.values = folded
            self.tested = _unused(f"{self.name} (in small letters)", text.names)

    def declare(self, dictionary: Element, transformations: Element) -> None:
        """Its categories are not listed, so that a new one is valid and meets the last line."""
        field = _field("DataField", self.name, self.data_type)
        dictionary.append(field)
        for mark in self.missing:
            SubElement(field, "Value", value=mark, property="missing")
        if self.tested != self.name:
            derived = _field("DerivedField", self.tested, "string")
            cell = Element("FieldRef", field=self.name)
            folded = _apply("lowercase", _apply("trimBlanks", cell))
            derived.append(_apply("if", _apply("isNotMissing", cell), folded))
            transformations.append(derived)

    def test(self, side: Ranges, slot: int) -> Element:
        """Return the predicate that holds for one slot's cells and for no others."""
        if slot == side.count:
            return Element("SimplePredicate", field=self.tested, operator="isMissing")
        if side.groups is not None:
            return self._is_among([self.values[i] for i in np.flatnonzero(side.groups == slot)])
        if (code := side.code_in(slot)) is not None:
            return self._compare("equal", code)
        tests = [Element("SimplePredicate", field=self.tested, operator="isNotMissing")]
        bounds = [self._compare("greaterOrEqual", side.cuts[slot - 1])] if slot else []
        if slot < side.count - 1:
            bounds.append(self._compare("lessThan", side.cuts[slot]))
        inside = [code for code in side.codes if side.cuts.searchsorted(code, "right") == slot]
        return _all_of([*(bounds or tests), *(self._compare("notEqual", code) for code in inside)])

    def _is_among(self, values: Sequence[str]) -> Element:
        tests = [
            Element("SimplePredicate", field=self.tested, operator="equal", value=v) for v in values
        ]
        return _joined("or", tests) if tests else Element("False")

    def _compare(self, operator: str, value: float) -> Element:
        return Element(
            "SimplePredicate", field=self.tested, operator=operator, value=self._literal(value)
        )

    def _literal(self, value: float) -> str:
        kind = self.data_type
        if kind == "double":
            return _number(value)
        seconds = math.ceil(value / _DAY) * _DAY if kind == "date" else math.ceil(value)
        moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
        day, _, clock = moment.isoformat().partition("T")
        return {"date": day, "time": clock, "dateTime": f"{day}T{clock}"}[kind]


class _Writer:
    def __init__(
        self, text: CardText, columns: Sequence[InputColumn], reasons: Mapping[str, tuple[str, str]]
    ) -> None:
        self._text = text
        self._card = text.card
        self._reasons = reasons
        self._names = text.names
        self._fields = {column: _Field(columns[column], text) for column in text.card.columns}
        self._has_reasons = text.card.scale.bad is not None and bool(text.card.terms)

    def document(self) -> Element:
        scale = self._card.scale
        document = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
        header = SubElement(document, "Header", description=self._text.instructions())
        SubElement(
            header, "Application", name="Orange3-RoughSets", version=version("Orange3-RoughSets")
        )
        dictionary = SubElement(document, "DataDictionary")
        model = SubElement(
            document,
            "Scorecard",
            modelName=self._text.legend.decision,
            functionName="regression",
            initialScore=str(self._card.start[0]),
            useReasonCodes=str(self._has_reasons).lower(),
        )
        if self._has_reasons:
            direction = "pointsAbove" if scale.target == scale.bad else "pointsBelow"
            model.attrib |= {"reasonCodeAlgorithm": direction, "baselineMethod": "mean"}
        schema = SubElement(model, "MiningSchema")
        SubElement(model, "Output").extend(self._outputs())
        transformations = SubElement(model, "LocalTransformations")
        for field in self._fields.values():
            field.declare(dictionary, transformations)
            SubElement(schema, "MiningField", name=field.name)
        score = _unused("Score", self._names)
        dictionary.append(_field("DataField", score, "double"))
        SubElement(schema, "MiningField", name=score, usageType="target")
        characteristics = SubElement(model, "Characteristics")
        for term in self._card.terms:
            characteristics.extend(self._characteristic(term, side.column) for side in term.ranges)
        if not self._card.terms:  # PMML needs one
            only = SubElement(
                SubElement(characteristics, "Characteristic"), "Attribute", partialScore="0"
            )
            SubElement(only, "True")
        return document

    def _characteristic(self, term: CardTerm, column: int) -> Element:
        """A pair is written once for each of its columns, with half of its points each time."""
        share = 1 / len(term.ranges)
        name = self._names[column]
        pair = " and ".join(self._text.names_in(term))
        characteristic = Element(
            "Characteristic", name=name if share == 1 else f"{pair}: half for {name}"
        )
        if self._has_reasons:
            scale = self._card.scale
            n_terms = sum(column in [s.column for s in own.ranges] for own in self._card.terms)
            nudge = _TIE_BREAK * (column + 1) / n_terms * (1 if scale.target == scale.bad else -1)
            code, wording = self._reasons.get(name, ("", ""))
            characteristic.set("reasonCode", code or name)
            characteristic.set("baselineScore", _number(share * term.mean[0] + nudge))
            if wording:
                SubElement(characteristic, "Extension", name="reasonText", value=wording)
        for slots in term.lines:
            points = share * term.points[tuple(slots)][0]
            line = SubElement(characteristic, "Attribute", partialScore=_number(points))
            sides = zip(term.ranges, slots, strict=True)
            line.append(_all_of([self._fields[s.column].test(s, slot) for s, slot in sides]))
        otherwise = _number(share * term.otherwise[0])
        SubElement(SubElement(characteristic, "Attribute", partialScore=otherwise), "True")
        return characteristic

    def _outputs(self) -> Iterator[Element]:
        scale = self._card.scale
        total = _unused("Total", self._names)
        yield _field("OutputField", total, "double", feature="predictedValue")
        read = Element("FieldRef", field=total)
        answer = _unused("Answer", self._names)
        if scale.bounds:
            low, high = map(_constant, scale.bounds)
            amount = _apply("*", read, _constant(scale.unit))
            yield _computed(answer, "double", _apply("min", _apply("max", amount, low), high))
            return
        assert scale.target is not None and scale.bad is not None
        classes = self._text.classes
        is_target = _apply("greaterOrEqual", read, _constant(scale.threshold))
        names = _constant(classes[scale.target]), _constant(classes[1 - scale.target])
        yield _computed(answer, "string", _apply("if", is_target, *names))
        toward_good = -scale.unit if scale.target == scale.bad else scale.unit
        log_odds = _apply("*", _apply("-", read, _constant(scale.even)), _constant(toward_good))
        chance = _apply("/", _constant(1), _apply("+", _constant(1), _apply("exp", log_odds)))
        yield _computed(
            _unused(f"Probability of {classes[scale.bad]}", self._names), "double", chance
        )
        for rank in range(1, N_REASONS * self._has_reasons + 1):
            name = _unused(f"Reason code {rank}", self._names)
            yield _field("OutputField", name, "string", feature="reasonCode", rank=str(rank))


def _unused(name: str, taken: Sequence[str]) -> str:
    return _unused(f"{name} (computed)", taken) if name in taken else name


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _constant(value: float | str) -> Element:
    constant = Element("Constant", dataType="string" if isinstance(value, str) else "double")
    constant.text = value if isinstance(value, str) else _number(value)
    return constant


def _apply(function: str, *arguments: Element) -> Element:
    applied = Element("Apply", function=function)
    applied.extend(arguments)
    return applied


def _all_of(tests: Sequence[Element]) -> Element:
    return _joined("and", tests)


def _joined(operator: str, tests: Sequence[Element]) -> Element:
    if len(tests) == 1:
        return tests[0]
    joined = Element("CompoundPredicate", booleanOperator=operator)
    joined.extend(tests)
    return joined


def _field(tag: str, name: str, data_type: str, **attributes: str) -> Element:
    kind = "categorical" if data_type == "string" else "continuous"
    return Element(tag, {"name": name, "optype": kind, "dataType": data_type, **attributes})


def _computed(name: str, data_type: str, expression: Element) -> Element:
    output = _field("OutputField", name, data_type, feature="transformedValue")
    output.append(expression)
    return output
