from pathlib import Path

HERE = Path(__file__).parent
PROBE = HERE / "probe_optimizer.c"


def test_what_an_optimizer_sees_and_may_do(site):
    site.build(PROBE, "probe")
    site.pytest(HERE / "probe_optimizer.py")


def test_a_plugin_turns_a_pass_off(site):
    code = """
import tfcore.compat.v1 as v1
with tf.Graph().as_default(), v1.Session() as session:
    x = v1.placeholder(tf.float32)
    y = x + tf.exp(tf.constant(1.0))
    print(session._core.make_callable([x._id], [y._id], []).compiled_ops())
"""
    site.build(PROBE, "probe", "-DCHANGES=params->optimizer_configs->constant_folding = 1")
    assert site.run(code).stdout == "['_Fused', 'Exp', 'AddV2']\n"
    assert site.run(code, TFCORE_DISABLE_PLUGINS="probe.so").stdout == "['AddV2']\n"


def test_faulty_plugins_are_turned_down(site):
    faults = {
        "size": ("params->optimizer->struct_size = 0", "struct_size of TP_Optimizer to 0"),
        "short": ("params->optimizer->struct_size = 24", "optimize_func unset"),
        "version": ("params->major_version = 3", "version 3.0 of the graph optimizer interface"),
        "type": ("params->device_type = 0", "device_type unset"),
    }
    for name, (change, _) in faults.items():
        site.build(PROBE, name, f"-DCHANGES={change}")
    # A plugin from the future fills in a longer struct.
    site.build(
        PROBE,
        "newer",
        "-DCHANGES=params->optimizer->struct_size += 8; ((void**)params->optimizer)[5] = params",
    )
    records, _ = site.records()
    assert records["newer.so"]["status"] == "loaded"
    for name, (_, reason) in faults.items():
        assert reason in records[f"{name}.so"]["reason"]
