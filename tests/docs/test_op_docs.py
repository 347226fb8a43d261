import generate_op_docs


def test_generated_pages_are_current():
    stale = [path.name for path in generate_op_docs.stale_pages()]
    assert not stale, "run `python scripts/generate_op_docs.py`"
