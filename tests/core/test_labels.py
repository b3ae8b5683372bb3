"""The words for settings fit what the core declares."""

from orangecontrib.roughsets.core.exact.measures.measure import MEASURES
from orangecontrib.roughsets.core.exact.search.papers import PAPERS
from orangecontrib.roughsets.core.options.settings import Choice, declared
from orangecontrib.roughsets.reporting import labels


def test_every_label_belongs_to_a_setting():
    for kind, named in labels.LABELS.items():
        assert set(named) <= set(declared(kind)), kind


def test_everything_to_choose_from_has_a_title():
    assert list(labels.MEASURE_TITLES) == list(MEASURES)
    assert list(labels.PAPER_TITLES) == list(PAPERS)
    for kind in labels.LABELS:
        for name, label in labels.described(kind).items():
            if isinstance(label.setting, Choice) and label.label:
                assert list(label.options) == list(label.setting.options), name


def test_a_control_gives_back_the_default_that_it_shows():
    for kind in labels.LABELS:
        for name, label in labels.described(kind).items():
            assert label.meant(label.shown(label.default)) == label.default, name
