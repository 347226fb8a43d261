from tests.plugins.support import EXAMPLES


def variant(changes):
    return f"""
#define TF_InitProfiler InitExample
#include "{EXAMPLES / "example_profiler" / "example_profiler.c"}"
#undef TF_InitProfiler
void Refuse(const TP_Profiler* profiler, TF_Status* status) {{
  TF_SetStatus(status, TF_UNAVAILABLE, "the counters are busy");
}}
void Babble(const TP_Profiler* profiler, uint8_t* buffer, size_t* size, TF_Status* status) {{
  if (buffer) memset(buffer, 0xff, 3);
  *size = 3;
}}
void TF_InitProfiler(TF_ProfilerRegistrationParams* params, TF_Status* status) {{
  InitExample(params, status);
  {changes}
}}
"""


def test_a_failing_profiler_costs_only_its_own_planes(site):
    site.build(variant("params->profiler_fns->start = Refuse;"), "a")
    site.build(variant("params->profiler_fns->collect_data_xspace = Babble;"), "b")
    site.build(variant(""), "c")
    site.build(variant("params->profiler_fns->stop = NULL;"), "d")
    code = "import tfcore as tf\nwith tf.profiler.experimental.Profile('logs'): pass"
    records, stderr = site.records(code)
    assert "TP_ProfilerFns.stop unset" in records["d.so"]["reason"]
    assert stderr.count("the profiler plugin for EXAMPLE failed") == 2
    (file,) = site.root.glob("logs/plugins/profile/*/*.xplane.pb")
    assert file.read_bytes().count(b"ExampleSession") == 1
    assert b"the counters are busy" in file.read_bytes()
