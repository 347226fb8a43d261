import re

import pytest

from tfcore_build.model_ops import ops_for_models, ops_in_model, with_rewrites
from tfcore_build.project import ROOT, BuildError


def field(number, *parts):
    value = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    size, length = len(value), b""
    while size > 127:
        length += bytes([size & 127 | 128])
        size >>= 7
    return bytes([number << 3 | 2]) + length + bytes([size]) + value


def node(number, op):
    return field(number, field(1, "n" * 200), field(2, op))


def function(name, *ops):
    return field(1, field(1, field(1, name)), *(node(3, op) for op in ops))


GRAPH = (
    node(1, "MatMul")
    + node(1, "body")
    + field(2, function("body", "Tanh"), function("__inference__traced_save_7", "SaveV2"))
    + b"\x18\x05"
)
META_GRAPH = field(1, field(4, "serve")) + field(2, GRAPH)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("frozen.pb", GRAPH),
        ("model.meta", META_GRAPH),
        ("saved_model.pb", b"\x08\x01" + field(2, META_GRAPH)),
        ("renamed.bin", b"\x08\x01" + field(2, META_GRAPH)),
        ("graph.pbtxt", b"node { name: 'a' op: \"MatMul\" }\nnode {\n  op : 'Tanh'\n}"),
    ],
)
def test_every_format(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    model = tmp_path if name == "saved_model.pb" else tmp_path / name
    assert ops_in_model(model) == {"MatMul", "Tanh"}


@pytest.mark.parametrize("data", [b"", b"just some text", GRAPH[:-9], b"\xff" * 40])
def test_other_files_are_refused(tmp_path, data):
    (tmp_path / "model.pb").write_bytes(data)
    with pytest.raises(BuildError, match=r"model\.pb is not a SavedModel"):
        ops_in_model(tmp_path / "model.pb")


def test_other_folders_are_refused(tmp_path):
    with pytest.raises(BuildError, match=r"holds no saved_model\.pb"):
        ops_in_model(tmp_path)


def test_rewrites_chain():
    rules = """// TFC_REWRITE_ADDS(Always, Commented)
TFC_REWRITE_ADDS(B, C)
TFC_REWRITE_ADDS(A, B)
TFC_REWRITE_ADDS(X, Y)
TFC_REWRITE_ADDS(Always, Z)
"""
    assert with_rewrites({"A"}, rules) == {"A", "B", "C", "Z"}


def test_models_add_up_with_what_loading_needs(tmp_path):
    (tmp_path / "a.pb").write_bytes(node(1, "Erf"))
    (tmp_path / "b.pb").write_bytes(node(1, "Sin"))
    ops = set(ops_for_models([tmp_path / "a.pb", tmp_path / "b.pb"]))
    assert ops >= {"Erf", "Sin", "VarHandleOp", "AssignVariableOp", "ReadVariableOp"}
    assert "Conv2D" not in ops


def test_the_build_can_read_every_registration():
    # cmake/kernel_selection.cmake finds a kernel by the text of its TFC_KERNEL line.
    for path in (ROOT / "csrc" / "ops").rglob("*.[ch]*"):
        text = re.sub(r"//.*", "", path.read_text(encoding="utf-8")).replace("\\\n", "")
        assert not re.search(r"#define.*TFC_KERNEL\(|\bkernels\.Add\(", text), path
        assert path.name.endswith("_kernels.cc") or "TFC_KERNEL(" not in text, path
