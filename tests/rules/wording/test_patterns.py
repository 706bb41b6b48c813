import pytest

from companion.rules.wording.patterns import Lists, Pattern, Rewrite, rewritten

LISTS = Lists({"colour": "red|dark blue", "any": "_+"})


@pytest.mark.parametrize(
    ("pattern", "replacement", "text", "result"),
    [
        ("a [very] (big|huge)", "a large", "a very big , a huge", "a large , a large"),
        ("<colour> on <colour2>", "<colour2> under <colour>", "red on dark blue", "dark blue under red"),
        ("<colour> <colour>", "<colour>", "red red dark blue", "red dark blue"),
        ("[<colour>] thing", "<colour|any> piece", "thing", "any piece"),
        ("^ so", "", "so red so", "red so"),
        ("so $", "", "so red so", "so red"),
        ("very+ big", "large", "very very big", "large"),
        ("# +", "many", "2 + 3", "many 3"),
        ("one &red", "a", "one red one", "a red one"),
        ("one !red", "piece", "one red one", "one red piece"),
        ("@<colour> one", "piece", "one dark blue one", "one dark blue piece"),
        ("~<colour> one", "a", "one dark blue one", "a dark blue one"),
        ("because <any>", "", "red because i say . blue", "red . blue"),
    ],
)
def test_each_part_of_the_notation(pattern, replacement, text, result):
    rewrite = Rewrite(Pattern(pattern, LISTS), (replacement,))
    assert rewritten(tuple(text.split()), [rewrite], passes=1) == tuple(result.split())
