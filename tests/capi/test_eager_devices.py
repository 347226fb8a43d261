from tests.capi.programs import HERE, build, call

PLUGIN = HERE.parents[1] / "plugins" / "example_device" / "example_device.c"


def test_eager_ops_and_sessions_on_a_plugin_device(tmp_path):
    plugin = build(PLUGIN, tmp_path, "-shared", "-fPIC")
    # The pool keeps device blocks until exit, by scrambled addresses that a leak check cannot
    # follow. A tensor that leaks is still found, through its record on the host.
    suppressions = tmp_path / "leaks"
    suppressions.write_text("leak:^AllocateHost$\n")
    for source in ("eager.c", "session.c"):
        program = build(HERE / "with_device" / source, tmp_path)
        call(program, PLUGIN=str(plugin), LSAN_OPTIONS=f"suppressions={suppressions}")
