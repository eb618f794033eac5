import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightcap.integrations.clients.jsonc import Document

keys = st.text('ab/*"é', max_size=3)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(keys, values, max_size=4), keys, values, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_an_edit_changes_one_value_and_loses_no_comment(before, key, value, indent, commented):
    text = json.dumps(before, indent=indent)
    if commented:
        text = "/* top */" + re.sub(r'\n(?=(  |\t)"|})', " // note\n", text)
    document = Document(text)

    def read():
        assert re.findall("top|note", document.text) == re.findall("top|note", text)
        return json.loads(document.text.removeprefix("/* top */").replace("// note", ""))

    document.put([key], value)
    assert read() == before | {key: value}
    for gone in [*before, key]:
        document.remove([gone])
        assert gone not in read()
    assert read() == {}


@pytest.mark.parametrize("text", ["{", '{"a" 1}', '{"a": 1 "b": 2}', "{a: 1}", "{} {}", "{,}", "{} /* open", '{"a":}'])
def test_anything_else_is_refused(text):
    with pytest.raises(json.JSONDecodeError):
        Document(text)
