import json
import re

from hypothesis import given
from hypothesis import strategies as st

from agent_jev_hooks.setup.jsonc import Document

words = st.sampled_from(["a", "b", "// no", "/* no */", '"', "\\", ",", "]}", "é测"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=8,
)
objects = st.dictionaries(words, values, max_size=4)
gaps = st.sampled_from(["", " ", "\n  ", "\r\n\t", ' // NOTE, "x" ]\n', " /* NOTE, } */ "])


@st.composite
def commented(draw):
    """An object, and its text with white space and comments between any two tokens."""
    value = draw(objects)
    tokens = re.findall(r'"(?:[^"\\]|\\.)*"|[][{},:]|[^][{},:\s"]+', json.dumps(value, ensure_ascii=False))
    return value, "".join(draw(gaps) + token for token in tokens) + draw(gaps)


@given(objects, values, st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_removing_what_was_added_gives_back_every_byte(value, extra, indent, newline):
    text = json.dumps(value, indent=indent).replace("\n", newline) + newline
    document = Document(text)
    document.put(["new"], [extra])
    document.append(["new"], extra)
    assert json.loads(document.text) == value | {"new": [extra, extra]}
    assert "\n" not in document.text.replace(newline, "")
    document.remove(["new"])
    assert document.text == text


@given(commented(), values)
def test_adding_and_removing_keep_every_comment(sample, extra):
    value, text = sample
    document = Document(text)
    document.put(["new", "inner"], extra)
    assert document.data == value | {"new": {"inner": extra}}
    document.remove(["new"])
    assert list(document.data.items()) == list(value.items())
    assert document.text.count("NOTE") == text.count("NOTE")


@given(commented(), st.data())
def test_any_member_can_be_removed(sample, data):
    value, text = sample
    document = Document(text)
    for key in data.draw(st.permutations(list(value))):
        document.remove([key])
        del value[key]
        assert document.data == value


def test_a_comment_stays_beside_its_line():
    document = Document('{\n    "a": 1 // why\n}\n')
    document.put(["b"], [2])
    assert document.text == '{\n    "a": 1, // why\n    "b": [\n        2\n    ]\n}\n'


def test_of_two_equal_keys_the_one_that_counts_is_edited():
    document = Document('{"a": [1], "a": [2]}')
    document.append(["a"], 3)
    assert document.text == '{"a": [1], "a": [2, 3]}'
