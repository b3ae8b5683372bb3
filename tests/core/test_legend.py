import pytest

from orangecontrib.roughsets.results.legend import Legend


@pytest.mark.parametrize(
    ("classes", "label", "expected"),
    [
        (("No", "Yes"), 1, "y"),
        (("0", "1"), 1, "y"),
        (("0", "1"), 0, "y = 0"),
        (("1", "2"), 0, "y = 1"),
        (("0", "1", "2"), 1, "y = 1"),
        ((), None, "y"),
    ],
)
def test_a_class_goes_by_the_name_of_the_decision_only_as_a_yes_to_a_no(classes, label, expected):
    assert Legend("y").outcome(classes, label) == expected
