"""Random programs of nested branches, loops and calls, and their GraphDefs in V1 and V2 form.

A program is an expression over float32 scalars, as nested tuples. `interpret` gives its value in
plain Python. The GraphDefs are built as protobuf messages, so they suit TensorFlow as well.
"""

import itertools

import numpy as np

FLOAT, INT32, BOOL = 1, 3, 10
OUTPUT_ARGUMENT = {"AddV2": "z", "Sub": "z", "Mul": "z", "Less": "z", "Cast": "y", "FloorMod": "z"}


def draw(rng, names, depth):
    """Return an expression over the variables `names`."""
    kinds = ["variable", "constant"]
    if depth:
        kinds = ["variable", "binary", "binary", "if", "if", "while", "case", "call"]
    kind = rng.choice(kinds)
    if kind == "variable":
        return kind, rng.choice(names)
    if kind == "constant":
        return kind, float(rng.integers(-2, 3))

    def part(extra=()):
        return draw(rng, [*names, *extra], int(rng.integers(max(depth - 2, 0), depth)))

    if kind == "binary":
        return kind, rng.choice(["AddV2", "Sub", "Mul"]), part(), part()
    if kind == "if":
        return kind, part(), part(), part(), part()
    if kind == "case":
        return kind, part(), part(), part()
    if kind == "call":
        return kind, part()
    state, counter = f"state{depth}", f"counter{depth}"
    return kind, part(), part(), state, counter, part([state, counter])


def interpret(expression, values):
    kind, *parts = expression
    if kind == "variable":
        return values[parts[0]]
    if kind == "constant":
        return np.float32(parts[0])
    if kind == "binary":
        function = {"AddV2": np.add, "Sub": np.subtract, "Mul": np.multiply}[parts[0]]
        return function(interpret(parts[1], values), interpret(parts[2], values)) % np.float32(7)
    if kind == "if":
        taken = interpret(parts[0], values) < interpret(parts[1], values)
        return interpret(parts[2] if taken else parts[3], values)
    if kind == "case":
        return interpret(parts[1] if interpret(parts[0], values) == 0 else parts[2], values)
    if kind == "call":
        return interpret(parts[0], values)
    limit, start, state, counter, body = parts
    value = interpret(start, values)
    for i in range(int(interpret(limit, values) % 4)):
        value = interpret(body, {**values, state: value, counter: np.float32(i)})
    return value


class Builder:
    """Adds nodes to a GraphDef's top level, or to one of its functions."""

    def __init__(self, graph_def, style, function=None, ids=None):
        self.graph_def, self.style, self.function = graph_def, style, function
        self.ids = ids or itertools.count()
        self.pivot = None  # In V1 control flow, a constant must wait for this.

    def node(self, op, inputs=(), name=None, **attrs):
        nodes = self.function.node_def if self.function else self.graph_def.node
        node = nodes.add(name=name or f"{op}_{next(self.ids)}", op=op, input=inputs)
        for key, value in attrs.items():
            set_attr(node.attr[key], key, value)
        return node

    def output(self, node, index=0, argument=None):
        if not self.function:
            return f"{node.name}:{index}"
        return f"{node.name}:{argument or OUTPUT_ARGUMENT.get(node.op, 'output')}:{index}"

    def op(self, op, *inputs, **attrs):
        return self.output(self.node(op, inputs, **{"T": FLOAT, **attrs}))

    def constant(self, value):
        node = self.node(
            "Const", ["^" + self.pivot.split(":")[0]] if self.pivot else [], dtype=FLOAT
        )
        node.attr["value"].tensor.dtype = FLOAT
        node.attr["value"].tensor.float_val.append(value)
        return self.output(node)

    def modulo(self, value, divisor):
        return self.op("FloorMod", value, self.constant(divisor))

    def build(self, expression, values):
        kind, *parts = expression
        if kind == "variable":
            return values[parts[0]]
        if kind == "constant":
            return self.constant(parts[0])
        if kind == "binary":
            operands = [self.build(part, values) for part in parts[1:]]
            return self.modulo(self.op(parts[0], *operands), 7)
        if kind == "call":
            return self.call(parts[0], values)
        if kind == "case":
            return self.case(self.build(parts[0], values), parts[1:], values)
        use_v1 = self.style == "v1" or (self.style == "mixed" and next(self.ids) % 2)
        if kind == "if":
            test = self.op("Less", *[self.build(part, values) for part in parts[:2]])
            return (self.v1_if if use_v1 else self.v2_if)(test, parts[2:], values)
        limit = self.modulo(self.build(parts[0], values), 4)
        start = {parts[2]: self.build(parts[1], values), parts[3]: self.constant(0)}
        invariants = {name: value for name, value in values.items() if name not in start}
        loop = self.v1_while if use_v1 else self.v2_while
        return loop(start, {**invariants, "limit": limit}, parts[4])

    def define(self, names, make_results, result_type=FLOAT):
        function = self.graph_def.library.function.add()
        function.signature.name = f"function_{next(self.ids)}"
        for name in names:
            function.signature.input_arg.add(name=name, type=FLOAT)
        inner = Builder(self.graph_def, self.style, function, self.ids)
        for i, result in enumerate(make_results(inner, {name: name for name in names})):
            function.signature.output_arg.add(name=f"result{i}", type=result_type)
            function.ret[f"result{i}"] = inner.op("Identity", result, T=result_type)
        return function.signature.name

    def function_of(self, expression, values):
        return self.define(values, lambda inner, args: [inner.build(expression, args)])

    def apply(self, op, leading, values, **attrs):
        inputs = [*leading, *values.values()]
        return self.output(self.node(op, inputs, Tin=[FLOAT] * len(values), Tout=[FLOAT], **attrs))

    def either(self, stateless, stateful):
        return stateless if next(self.ids) % 2 else stateful

    def call(self, body, values):
        op = self.either("PartitionedCall", "StatefulPartitionedCall")
        return self.apply(op, [], values, f=self.function_of(body, values))

    def case(self, selector, branches, values):
        index = self.output(self.node("Cast", [selector], SrcT=FLOAT, DstT=INT32))
        names = [self.function_of(branch, values) for branch in branches]
        return self.apply(self.either("StatelessCase", "Case"), [index], values, branches=names)

    def v2_if(self, test, branches, values):
        then, otherwise = (self.function_of(branch, values) for branch in branches)
        op = self.either("StatelessIf", "If")
        return self.apply(op, [test], values, Tcond=BOOL, then_branch=then, else_branch=otherwise)

    def advance(self, body, values, counter):
        return [self.build(body, values), self.op("AddV2", values[counter], self.constant(1))]

    def v2_while(self, start, invariants, body):
        counter, values = list(start)[1], {**start, **invariants}
        test = self.define(values, lambda b, v: [b.op("Less", v[counter], v["limit"])], BOOL)
        step = self.define(values, lambda b, v: [*b.advance(body, v, counter), *invariants])
        op = self.either("StatelessWhile", "While")
        return self.output(
            self.node(op, values.values(), T=[FLOAT] * len(values), cond=test, body=step)
        )

    def switch(self, value, test, dtype=FLOAT):
        node = self.node("Switch", [value, test], T=dtype)
        if not self.function:
            return self.output(node, 0), self.output(node, 1)
        return self.output(node, 0, "output_false"), self.output(node, 0, "output_true")

    def v1_if(self, test, branches, values):
        outer, results = self.pivot, []
        for side, branch in zip((1, 0), branches, strict=True):
            self.pivot = self.op("Identity", self.switch(test, test, BOOL)[side], T=BOOL)
            switched = {name: self.switch(value, test)[side] for name, value in values.items()}
            results.append(self.build(branch, switched))
        self.pivot = outer
        return self.op("Merge", *results, N=2)

    def v1_while(self, start, invariants, body):
        outer, frame, counter = self.pivot, f"frame_{next(self.ids)}", list(start)[1]
        values = {
            name: self.op("Enter", value, frame_name=frame, is_constant=name in invariants)
            for name, value in {**start, **invariants}.items()
        }
        merges = {name: self.node("Merge", [values[name]], T=FLOAT, N=2) for name in start}
        less = self.op("Less", self.output(merges[counter]), values["limit"])
        test = self.output(self.node("LoopCond", [less]))
        sides = {name: self.switch(self.output(merge), test) for name, merge in merges.items()}
        values.update({name: self.op("Identity", side[1]) for name, side in sides.items()})
        self.pivot = values[counter]
        after = "^" + self.pivot.split(":")[0]
        values.update({name: self.op("Identity", values[name], after) for name in invariants})
        for merge, value in zip(merges.values(), self.advance(body, values, counter), strict=True):
            merge.input.append(self.op("NextIteration", value))
        self.pivot = outer
        return self.op("Exit", sides[next(iter(start))][0])


def set_attr(attr, key, value):
    if key in ("f", "cond", "body", "then_branch", "else_branch"):
        attr.func.name = value
    elif key == "branches":
        for name in value:
            attr.list.func.add(name=name)
    elif isinstance(value, list):
        attr.list.type.extend(value)
    elif isinstance(value, bool):
        attr.b = value
    elif isinstance(value, str):
        attr.s = value.encode()
    elif key == "N":
        attr.i = value
    else:
        attr.type = value


def run(tf, expression, style, feeds):
    """Return the expression's value for each dict of `feeds`, which give x and y; z is 2."""
    graph_def = tf.compat.v1.GraphDef()
    graph_def.versions.producer = 1000
    builder = Builder(graph_def, style)
    values = {
        name: builder.output(builder.node("Placeholder", name=name, dtype=FLOAT)) for name in "xy"
    }
    result = builder.op("Identity", builder.build(expression, {**values, "z": builder.constant(2)}))
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
    config = None
    if tf.__name__ == "tensorflow":
        # With its graph optimiser on, TensorFlow gets some of the V1 programs wrong.
        config = tf.compat.v1.ConfigProto()
        config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.compat.v1.Session(graph=graph, config=config) as session:
        return [session.run(result, {f"{k}:0": v for k, v in feed.items()}) for feed in feeds]
