"""An emitted file must give back exactly the records that went into it."""

import io

from hypothesis import given
from hypothesis import strategies as st

from tests.judges.making import PAPERS, inputs_of, paper
from webapp.batch.inputs import read_files
from webapp.batch.outcome import deduplicate
from webapp.formats.types import InputFile
from webapp.judges.agents import emit, read_emitted

TEXT = st.text() | st.sampled_from(["cafÃ©", "\ufeffa\r\nb\x00", "e\u0301", "```json", "\u2028 &amp;"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


def read_back(inputs):
    result = deduplicate(PAPERS, inputs, {"doi_only": True})
    content = b"".join(emit(PAPERS, [], result))
    emitted = read_emitted(PAPERS, InputFile("pairs.json", io.BytesIO(content)))
    return emitted.inputs


@given(TEXT, VALUES)
def test_any_record_is_read_back_unchanged(title, value):
    inputs = inputs_of([paper(7, title, extra={"own": value})])
    assert read_back(inputs) == inputs


def test_real_exports_are_read_back_unchanged(shared):
    inputs = read_files(PAPERS, sorted((shared / "data/exports").glob("*.ris")))
    assert inputs.records
    assert read_back(inputs) == inputs
