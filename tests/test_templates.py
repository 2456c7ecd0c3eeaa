import pytest

from ownbench.errors import InputError
from ownbench.templates import template


@pytest.mark.parametrize(
    ("source", "filled"),
    [
        ("{a} and {Long Name}", "{long_name} and 2"),
        ("{{ a }} in \\boxed{x}", "{long_name} in \\boxed{x}"),
        ('{"n": {long-name}} {} {0}', '{"n": 2} {} {0}'),
    ],
)
def test_placeholders_are_filled_once_and_other_braces_stay(source, filled):
    assert template(source).fill({"a": "{long_name}", "long_name": "2"}) == filled


@pytest.mark.parametrize(
    ("source", "words"), [("{contxt}", 'mean "context"'), ("{context.upper}", "unknown")]
)
def test_an_unknown_placeholder_is_refused(source, words):
    with pytest.raises(InputError, match=words):
        template(source).fill({"context": ""})
