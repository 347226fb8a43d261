import tfcore as tf


def profile(folder, options=None):
    with tf.profiler.experimental.Profile(folder, options):
        tf.constant([1.0, 2.0]) * 2
    (file,) = folder.glob("plugins/profile/*/*.xplane.pb")
    return file.read_bytes()


def test_the_plugin_adds_its_plane(tmp_path):
    space = profile(tmp_path)
    assert b"/host:CPU" in space
    assert b"/device:EXAMPLE:0" in space
    assert b"ExampleSession" in space


def test_it_is_left_out_on_request(tmp_path):
    options = tf.profiler.experimental.ProfilerOptions(device_tracer_level=0)
    assert b"ExampleSession" not in profile(tmp_path, options)
