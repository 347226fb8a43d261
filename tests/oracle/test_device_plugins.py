"""The device, optimizer and profiler interfaces against TensorFlow's headers and readers."""

import ctypes
import importlib.util
import re
import subprocess
from pathlib import Path

import pytest

import tfcore
from tests.plugins.support import EXAMPLES, Site

THEIRS = Path(importlib.util.find_spec("tensorflow").origin).parent / "include"
OURS = Path(tfcore.sysconfig.get_include())
PLUGIN_TESTS = Path(__file__).parents[1] / "plugins"


def build_with_their_headers(site, source):
    command = ["cc", "-shared", "-fPIC", "-pthread", "-isystem", THEIRS, source]
    subprocess.run([*command, "-o", site.folder / f"{source.stem}.so"], check=True)


@pytest.mark.parametrize("name", ["grappler", "stream_executor", "pluggable_profiler"])
def test_every_member_has_tensorflows_offset_and_size(tmp_path, name):
    header = f"tensorflow/c/experimental/{name}/{name}.h"
    text = re.sub(r"//.*", "", (THEIRS / header).read_text())
    numbers = re.findall(r"#define (\w+_(?:SIZE|MAJOR|MINOR|PATCH))\b", text)
    numbers += re.findall(r"\b(?:SE_EVENT|TF_TriState)_\w+", text)
    for struct, body in re.findall(r"typedef struct (\w+) \{(.*?)\} \1;", text, re.S):
        numbers.append(f"sizeof({struct})")
        for pointer, plain in re.findall(r"\(\*(\w+)\)\([^;]*;|(\w+);", body):
            member = pointer or plain
            numbers += [f"offsetof({struct}, {member})", f"TF_OFFSET_OF_END({struct}, {member})"]
    lines = "".join(f'printf("{number} %d\\n", (int)({number}));' for number in numbers)
    source = f'#include <stdio.h>\n#include "{header}"\nint main(void) {{ {lines} }}'
    printed = []
    for include in (THEIRS, OURS):
        command = ["cc", "-isystem", include, "-x", "c", "-", "-o", tmp_path / "layout"]
        subprocess.run(command, input=source, text=True, check=True)
        printed.append(subprocess.check_output(tmp_path / "layout", text=True).splitlines())
    assert len(printed[0]) > 30
    assert printed[0] == printed[1]


def test_an_optimizer_built_against_tensorflows_headers(tmp_path):
    site = Site(tmp_path)
    build_with_their_headers(site, EXAMPLES / "example_optimizer" / "example_optimizer.c")
    site.pytest(EXAMPLES / "example_optimizer")


FUSED = ["MatMul", "Conv2D", "DepthwiseConv2dNative", "BatchNormEx", "BatchNormGradEx"]


@pytest.mark.parametrize("name", ["_Arg", "_Retval", *(f"_Fused{op}" for op in FUSED)])
def test_ops_that_optimizers_only_look_up(name):
    from tensorflow.python.framework import op_def_registry

    runtime = ctypes.CDLL(str(Path(tfcore.sysconfig.get_lib(), "libtfcore.so")))
    runtime.TF_NewFunctionLibraryDefinition.restype = ctypes.c_void_p
    buffer = (ctypes.c_size_t * 3)()
    library = ctypes.c_void_p(runtime.TF_NewFunctionLibraryDefinition(buffer, None))
    runtime.TF_LookUpOpDef(library, name.encode(), buffer, None)
    theirs = op_def_registry.get(name)
    ours = type(theirs).FromString(ctypes.string_at(buffer[0], buffer[1]))

    def essence(op):
        arguments = [
            [
                (arg.name, arg.type, arg.type_attr, arg.number_attr, arg.type_list_attr)
                for arg in side
            ]
            for side in (op.input_arg, op.output_arg)
        ]
        attrs = {a.name: (a.type, a.default_value, a.allowed_values, a.minimum) for a in op.attr}
        return arguments, attrs, op.is_stateful

    assert essence(ours) == essence(theirs)


def test_a_device_built_against_tensorflows_headers(tmp_path):
    site = Site(tmp_path)
    build_with_their_headers(site, EXAMPLES / "example_device" / "example_device.c")
    site.pytest(PLUGIN_TESTS / "device_suite.py")


def test_tensorflow_reads_our_profile(tmp_path):
    from tensorflow.tsl.profiler.protobuf import xplane_pb2

    site = Site(tmp_path)
    build_with_their_headers(site, EXAMPLES / "example_profiler" / "example_profiler.c")
    site.run("""
import time
profiler = tf.profiler.experimental
with profiler.Profile("logs"), profiler.Trace("step", step_num=3, kind="warm"):
    tf.tanh(1.0)
    time.sleep(0.01)
""")
    (file,) = tmp_path.glob("logs/plugins/profile/*/*.xplane.pb")
    planes = {plane.name: plane for plane in xplane_pb2.XSpace.FromString(file.read_bytes()).planes}
    host = planes["/host:CPU"]
    events = {host.event_metadata[event.metadata_id].name: event for event in host.lines[0].events}
    step, op = events["step"], events["Tanh:Tanh"]
    stats = {
        host.stat_metadata[s.metadata_id].name: s.int64_value or s.str_value for s in step.stats
    }
    assert stats == {"step_num": 3, "kind": "warm"}
    assert step.duration_ps >= 10**10
    assert step.offset_ps <= op.offset_ps <= step.offset_ps + step.duration_ps - op.duration_ps
    # The plugin's one event began before the step, on the same clock, and ended after it.
    (line,) = planes["/device:EXAMPLE:0"].lines
    start = line.timestamp_ns * 1000
    assert 0 <= start <= step.offset_ps
    assert start + line.events[0].duration_ps >= step.offset_ps + step.duration_ps
