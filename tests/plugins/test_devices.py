"""Device plugins: the suite on the example device, and what needs a process of its own."""

from pathlib import Path

import pytest

from tests.plugins.support import EXAMPLES

EXAMPLE = EXAMPLES / "example_device" / "example_device.c"
TESTS = Path(__file__).parents[1]


def variant(changes, extra=""):
    """The example, with C statements that run after it has filled in `platform` and `executor`."""
    return f"""
#define SE_InitPlugin InitExample
#include "{EXAMPLE}"
#undef SE_InitPlugin
#include <stdio.h>
{extra}
static void Change(UNUSED SE_PlatformRegistrationParams* params, UNUSED SP_Platform* platform,
                   UNUSED SP_StreamExecutor* executor) {{ {changes} }}
static void Create(const SP_Platform* platform, SE_CreateStreamExecutorParams* p, TF_Status* s) {{
  CreateStreamExecutor(platform, p, s);
  Change(&(SE_PlatformRegistrationParams){{0}}, &(SP_Platform){{0}}, p->stream_executor);
}}
void SE_InitPlugin(SE_PlatformRegistrationParams* params, TF_Status* status) {{
  InitExample(params, status);
  params->platform_fns->create_stream_executor = Create;
  Change(params, params->platform, &(SP_StreamExecutor){{0}});
}}
"""


# Freed memory is spoiled at once, so handing a block back too early changes a result.
UNCACHED = variant(
    "platform->use_bfc_allocator = 0; executor->deallocate = Spoil;",
    """static void Spoil(const SP_Device* device, SP_DeviceMemoryBase* memory) {
         memset(Translate(memory->opaque), 0xff, memory->size);
         __asm__ volatile("" ::: "memory");
         Deallocate(device, memory);
       }""",
)


@pytest.mark.parametrize("source", [EXAMPLE, UNCACHED], ids=["cached", "uncached"])
def test_the_suite_passes_on_slow_streams(site, source):
    site.build(source, "device")
    site.env["EXAMPLE_DELAY_US"] = 100
    site.pytest(Path(__file__).with_name("device_suite.py"))


def test_the_kernels_agree_with_the_cpus(site):
    site.build(EXAMPLE, "device")
    site.pytest(Path(__file__).with_name("kernel_suite.py"))


def test_the_caller_runs_ahead_of_the_stream(site):
    site.build(EXAMPLE, "device")
    # Each task takes an hour, so the process ends only if nothing waits for one.
    code = "x = tf.constant([1.0]) * 2 + 1\nv = tf.Variable(x)\nv.assign_add(x)\nprint(x.shape)"
    assert site.run(code, EXAMPLE_DELAY_US=3_600_000_000).stdout == "(1,)\n"


def test_visibility_and_memory_limits(site):
    site.build(EXAMPLE, "device")
    site.run("""
import numpy as np, pytest
config = tf.config
cpu, first, second = config.list_physical_devices()
assert config.experimental.get_device_details(first) == {"device_name": "Example accelerator"}
config.set_visible_devices([], "EXAMPLE")
assert config.get_visible_devices() == [cpu]
assert (tf.constant(1.0) + 1).device.endswith("CPU:0")

config.set_visible_devices(second, "EXAMPLE")
assert [d.name for d in config.list_logical_devices()] == ["/device:CPU:0", "/device:EXAMPLE:0"]
assert (tf.constant(1.0) + 1).device.endswith("EXAMPLE:0")
with pytest.raises(RuntimeError, match="has been used"):
    config.set_visible_devices([first, second])

# The device has 256 MiB. A block that is kept for reuse must give way to one of another size.
for mebibytes in (150, 200):
    assert tf.fill([mebibytes << 18], 1.0).shape == [mebibytes << 18]
with pytest.raises(tf.errors.ResourceExhaustedError, match="EXAMPLE:0 cannot allocate"):
    tf.fill([300 << 18], 1.0)
config.set_logical_device_configuration(second, [config.LogicalDeviceConfiguration(1)])
with pytest.raises(tf.errors.ResourceExhaustedError, match="limited to 1048576"):
    tf.fill([2 << 18], 1.0)
assert (tf.constant(1.0) + 1).numpy() == 2
""")


def test_a_forked_child_goes_on_without_the_device(site):
    site.build(EXAMPLE, "device")
    site.run("""
import os, signal
x = tf.constant(1.0) + 1
if os.fork() == 0:
    signal.alarm(60)
    try:
        x.numpy()
    except tf.errors.FailedPreconditionError as error:
        os._exit(0 if "fork" in error.message and tf.constant(1.0) + 2 == 3 else 1)
    os._exit(2)
assert os.wait()[1] == 0
assert x == 2
""")


def test_models_from_tensorflow_give_their_answers(site):
    site.build(EXAMPLE, "device")
    site.build(EXAMPLES / "example_optimizer" / "example_optimizer.c", "optimizer")
    tests = [TESTS / "formats" / f"test_{kind}_models.py" for kind in ("graph", "object")]
    options = ["-q", "-p", "no:cacheprovider"]
    site.python("-B", "-m", "pytest", *options, *tests, TFCORE_STRICT_PLUGINS=1)


def test_an_op_that_only_the_device_has(site):
    extra = """
#include "tensorflow/c/ops.h"
static void Where(void* kernel, TF_OpKernelContext* ctx) {
  TF_Status* status = TF_NewStatus();
  TF_Tensor* id = TF_AllocateOutput(ctx, 0, TF_INT64, NULL, 0, 8, status);
  *(int64_t*)TF_TensorData(id) = TF_GetDeviceId(ctx);
  Finish(ctx, status, &id, 1);
}
__attribute__((constructor)) static void Register(void) {
  TF_Status* status = TF_NewStatus();
  TF_OpDefinitionBuilder* op = TF_NewOpDefinitionBuilder("DeviceId");
  TF_OpDefinitionBuilderAddOutput(op, "id: int64");
  TF_RegisterOpDefinition(op, status);
  TF_KernelBuilder* kernel = TF_NewKernelBuilder("DeviceId", "EXAMPLE", NULL, Where, NULL);
  TF_KernelBuilder_HostMemory(kernel, "id");
  TF_RegisterKernelBuilder("DeviceId", kernel, status);
  TF_DeleteStatus(status);
}"""
    site.build(variant("", extra), "device")
    code = """
for run in (tf.raw_ops.DeviceId, tf.function(lambda: tf.raw_ops.DeviceId())):
    for device in (None, "EXAMPLE:1", "CPU"):
        with tf.device(device):
            print(int(run()), end="")
"""
    assert site.run(code).stdout == "010010"


def test_a_gpu_that_has_kernels_for_tensorflows_internal_ops(site):
    source = EXAMPLE.read_text().replace('DEVICE_TYPE "EXAMPLE"', 'DEVICE_TYPE "GPU"')
    site.build(source.replace('FloatKernel("Sub"', 'FloatKernel("_HostSend"'), "gpu")
    site.run("""
assert tf.test.gpu_device_name() == "/device:GPU:0"
assert len(tf.config.list_physical_devices("GPU")) == 2
with tf.device("/gpu:1"):
    assert (tf.constant(1.0) + 1).device.endswith("/device:GPU:1")
    assert (tf.constant(1.0) - 1).device.endswith("/device:CPU:0")
""")


def test_a_failure_on_the_stream_reaches_the_reader(site):
    extra = """static void Broken(const SP_Device* device, SP_Stream stream, TF_Status* status) {
      TF_SetStatus(status, TF_INTERNAL, "the fan has stopped");
    }"""
    site.build(variant("executor->get_stream_status = Broken;", extra), "device")
    site.run("""
import pytest
with pytest.raises(tf.errors.InternalError, match="EXAMPLE:0 failed: the fan has stopped"):
    (tf.constant(1.0) + 1).numpy()
with tf.device("CPU"):
    assert tf.constant(1.0) + 1 == 2
""")


ABSENT = variant(
    "if (params->platform_fns) params->platform_fns->get_device_count = Count;",
    """static void Count(const SP_Platform* platform, int* count, TF_Status* status) {
         TF_SetStatus(status, TF_UNAVAILABLE, "the cable is loose. Plug it in.");
       }""",
)


def test_a_plugin_without_hardware_is_quiet_until_its_device_is_asked_for(site):
    site.build(ABSENT, "device")
    records, stderr = site.records("import tfcore as tf; assert tf.constant(1.0) + 1 == 2")
    record = records["device.so"]
    assert (stderr, record["status"], record["remedy"]) == ("", "loaded", "Plug it in.")
    assert record["reason"] == "there is no EXAMPLE device: the cable is loose"

    eagerly = "with tf.device('/device:EXAMPLE:0'): assert tf.constant(1.0) + 1 == 2\n" * 2
    in_a_graph = """
with tf.Graph().as_default() as graph, graph.device("/device:EXAMPLE:0"):
    assert tf.compat.v1.Session().run(tf.constant(1.0) + 1) == 2
"""
    for code in (eagerly, in_a_graph):
        assert site.run(code).stderr.count("the cable is loose. Plug it in.") == 1
    site.run("""
import pytest
with pytest.raises(ValueError, match="the cable is loose"):
    tf.config.experimental.get_memory_info("/device:EXAMPLE:0")
tf.config.set_soft_device_placement(False)
with pytest.raises(tf.errors.InvalidArgumentError, match="the cable is loose"):
    with tf.device("/device:EXAMPLE:0"):
        tf.constant(1.0) + 1
""")


def test_faulty_plugins_are_turned_down_whole(site):
    faults = {
        "size": ("platform->struct_size = 0;", "struct_size of SP_Platform to 0"),
        "short": ("executor->struct_size = 64;", "SP_StreamExecutor.create_stream unset"),
        "version": ("params->major_version = 1;", "version 1.0 of the device interface"),
        "type": ('platform->type = "my gpu";', "capital letters"),
        "host": ('platform->type = "CPU";', "the runtime's own"),
        "copy": ("executor->memcpy_htod = NULL;", "SP_StreamExecutor.memcpy_htod unset"),
    }
    for name, (changes, _) in faults.items():
        site.build(variant(changes), name)
    records, _ = site.records(
        "import tfcore as tf; assert len(tf.config.list_physical_devices()) == 1"
    )
    for name, (_, reason) in faults.items():
        assert reason in records[f"{name}.so"]["reason"]
