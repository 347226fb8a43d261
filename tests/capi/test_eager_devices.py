from tests.capi.programs import HERE, build, call

PLUGIN = HERE.parents[1] / "plugins" / "example_device" / "example_device.c"


def test_eager_ops_and_sessions_on_a_plugin_device(tmp_path):
    plugin = build(PLUGIN, tmp_path, "-shared", "-fPIC")
    call(build(HERE / "with_device" / "eager.c", tmp_path), PLUGIN=str(plugin))
    call(build(HERE / "with_device" / "session.c", tmp_path), PLUGIN=str(plugin))
