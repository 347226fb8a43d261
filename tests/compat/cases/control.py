"""Constants, placeholders, identities, control flow and calls."""

import numpy as np

from tests import flow_programs
from tests.compat import attempt, case, scenario


@case("Identity", "StopGradient", "PreventGradient", "Snapshot", tolerance=0)
def identity(g):
    return {"input": g.array(g.shape(), g.dtype("T"))}


@case("IdentityN", tolerance=0)
def identity_n(g):
    return {"input": [g.array(g.shape(), dtype) for dtype in ("float32", "int64", "bool")]}


@scenario("Const", "HostConst", "Placeholder", "PlaceholderV2", "PlaceholderWithDefault", "NoOp")
def sources(tf, g):
    value = g.array(g.shape(), "float32")
    with tf.Graph().as_default():
        tf.compat.v1.placeholder_with_default(tf.constant(value), None, name="default")
        tf.raw_ops.Placeholder(dtype=tf.float32, shape=value.shape, name="new")
        tf.raw_ops.Placeholder(dtype=tf.float32, shape=value.shape, name="old")
        tf.constant(value, name="host")
        tf.raw_ops.NoOp(name="nothing")
        graph_def = tf.compat.v1.get_default_graph().as_graph_def()
    graph_def.versions.producer = 22
    for node in graph_def.node:
        node.op = {"old": "PlaceholderV2", "host": "HostConst"}.get(node.name, node.op)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        fed = dict.fromkeys(["default:0", "new:0", "old:0"], value + 1)
        return [
            session.run(["default:0", "host:0"]),
            session.run("nothing") is None,
            session.run(list(fed), fed),
            attempt(tf, lambda: session.run("new:0")),
        ]


def run_random_program(tf, g, style):
    program = flow_programs.draw(g.rng, ["x", "y", "z"], 4)
    feeds = [{"x": np.float32(x), "y": np.float32(3 - x)} for x in range(4)]
    return flow_programs.run(tf, program, style, feeds)


@scenario("Switch", "Merge", "Enter", "Exit", "NextIteration", "LoopCond", rounds=10)
def v1_control_flow(tf, g):
    return run_random_program(tf, g, "v1")


@scenario(
    "If",
    "StatelessIf",
    "While",
    "StatelessWhile",
    "Case",
    "StatelessCase",
    "PartitionedCall",
    "StatefulPartitionedCall",
    rounds=10,
)
def v2_control_flow(tf, g):
    return run_random_program(tf, g, "v2")


@scenario(
    "RefEnter",
    "RefMerge",
    "RefSwitch",
    "RefIdentity",
    "RefNextIteration",
    "RefExit",
    "ControlTrigger",
)
def loop_over_a_reference(tf, g):
    graph_def = tf.compat.v1.GraphDef()
    b = flow_programs.Builder(graph_def, "v1")
    variable = b.node("VariableV2", dtype=flow_programs.FLOAT)
    variable.attr["shape"].shape.SetInParent()
    start = b.op("Assign", b.output(variable), b.constant(g.round))
    limit, step = (b.op("Enter", b.constant(n), frame_name="f", is_constant=True) for n in (9, 2))
    merge = b.node(
        "RefMerge", [b.op("RefEnter", start, frame_name="f")], T=flow_programs.FLOAT, N=2
    )
    test = b.output(b.node("LoopCond", [b.op("Less", b.output(merge), limit)]))
    switch = b.node("RefSwitch", [b.output(merge), test], T=flow_programs.FLOAT)
    bumped = b.op("AssignAdd", b.op("RefIdentity", b.output(switch, 1)), step)
    merge.input.append(b.op("RefNextIteration", bumped))
    result = b.node("RefExit", [b.output(switch, 0)], T=flow_programs.FLOAT)
    b.node("ControlTrigger", ["^" + result.name], name="done")
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(graph_def, name="")
        session.run("done")
        return session.run(b.output(variable))


@case("GuaranteeConst", "ToBool", tolerance=0)
def of_any_tensor(g):
    dtype = g.choice(["bool", "string", "float32", "float64", "int32", "int64", "uint8"])
    return {"input": g.array(g.shape(0, 1), dtype, 0, 1)}


@scenario("FakeParam", "DeviceIndex")
def stand_ins(tf, g):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        fake = tf.raw_ops.FakeParam(dtype=tf.float32, shape=g.shape())
        index = tf.raw_ops.DeviceIndex(device_names=["GPU", "CPU", "TPU"][: g.round + 1])
        return [fake.shape.as_list(), session.run(fake).dtype.name, session.run(index)]
