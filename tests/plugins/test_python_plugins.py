from tests.plugins.support import statuses, warnings_in

INITIALIZER = """
import tfcore as tf

class {0}(tf.initializers.Initializer):
    def __call__(self, shape, dtype=None):
        return tf.fill(shape, 7.0)

tf.initializers.register({0})
"""
MORE = """
print("running")

class Plain(tf.optimizers.SGD):
    pass

tf.optimizers.register(Plain)

@tf.RegisterGradient("Rint")
def straight_through(op, gradient):
    return 3 * gradient
"""
USE = """
x = tf.Variable(tf.initializers.get("sevens")([1]))
with tf.GradientTape() as tape:
    y = tf.raw_ops.Rint(x=x)
optimizer = tf.optimizers.get({"class_name": "Plain", "config": {"learning_rate": 1.0}})
optimizer.apply_gradients([(tape.gradient(y, x), x)])
print(x.numpy(), *tf.plugins.status()[0].provides)
"""


def test_a_module_adds_an_initializer_an_optimizer_and_a_gradient(site):
    (site.folder / "extras.py").write_text(INITIALIZER.format("Sevens") + MORE)
    (site.folder / "_private.py").write_text("raise SystemExit(1)")
    result = site.run(USE)
    assert (result.stdout, result.stderr) == ("running\n[4.] initializer optimizer gradient\n", "")


def test_a_bad_module_costs_one_warning(site):
    sources = {
        "a_good": INITIALIZER.format("Sevens"),
        "clash": INITIALIZER.format("Sevens"),
        "crash": "import os; os.abort()",
        "exit": "raise SystemExit(3)",
        "hang": "import time; time.sleep(100)",
        "missing": "\nimport absent_module",
        "syntax": "def (",
    }
    for name, source in sources.items():
        (site.folder / f"{name}.py").write_text(source)
    records, stderr = site.records(TFCORE_PLUGIN_TIMEOUT=2)
    causes = ["a_good.py", "SIGABRT", "SystemExit", "hung", "line 2: No module", "SyntaxError"]
    assert records["a_good.py"]["status"] == "loaded"
    for cause, warning in zip(causes, warnings_in(stderr), strict=True):
        assert cause in warning


def test_a_module_that_fails_after_a_good_trial_registers_nothing(site):
    (site.folder / "extras.py").write_text(INITIALIZER.format("Sevens") + MORE + "open('needed')")
    (site.root / "needed").touch()
    site.run()
    (site.root / "needed").unlink()
    code = """
for registry, name in [(tf.initializers, "sevens"), (tf.optimizers, "plain")]:
    try:
        registry.get(name)
    except ValueError:
        print("gone")
tf.RegisterGradient("Rint")(print)
"""
    result = site.run(code)
    assert result.stdout.split() == ["running", "gone", "gone"]
    assert "FileNotFoundError" in result.stderr
    assert statuses(site.records()[0]) == {"extras.py": "failed"}
