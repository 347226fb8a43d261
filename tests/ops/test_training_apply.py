"""One step of each optimizer, against its formula in NumPy."""

import numpy as np
import pytest

import tfcore as tf

LR, B1, B2, EPS = 0.1, 0.9, 0.95, 0.01
ADAM = {"beta1_power": 0.5, "beta2_power": 0.75, "lr": LR, "beta1": B1, "beta2": B2, "epsilon": EPS}
RMS_PROP = {"lr": LR, "rho": B2, "momentum": B1, "epsilon": EPS}


def mix(old, new, decay):
    return decay * old + (1 - decay) * new


def momentum(grad, var, accum):
    accum = B1 * accum + grad
    return var - LR * accum, accum


def keras_momentum(grad, var, accum):
    accum = B1 * accum - LR * grad
    return var + accum, accum


def adam(grad, var, m, v):
    m, v = mix(m, grad, B1), mix(v, grad**2, B2)
    return var - LR * m / (np.sqrt(v) + EPS), m, v  # the two bias corrections cancel


def amsgrad(grad, var, m, v, vhat):
    _, m, v = adam(grad, var, m, v)
    vhat = np.maximum(v, vhat)
    return var - LR * m / (np.sqrt(vhat) + EPS), m, v, vhat


def adamax(grad, var, m, v):
    m, v = mix(m, grad, B1), np.maximum(B2 * v, abs(grad))
    return var - LR / 0.5 * m / (v + EPS), m, v


def adagrad(grad, var, accum):
    accum = accum + grad**2
    return var - LR * grad / (np.sqrt(accum) + EPS), accum


def adadelta(grad, var, accum, accum_update):
    accum = mix(accum, grad**2, B2)
    update = grad * np.sqrt((accum_update + EPS) / (accum + EPS))
    return var - LR * update, accum, mix(accum_update, update**2, B2)


def centered_rms_prop(grad, var, mg, ms, mom):
    mg, ms = mix(mg, grad, B2), mix(ms, grad**2, B2)
    mom = B1 * mom + LR * grad / np.sqrt(ms - mg**2 + EPS)
    return var - mom, mg, ms, mom


def ftrl(grad, var, accum, linear):
    total = accum + grad**2
    linear = linear + grad - (np.sqrt(total) - np.sqrt(accum)) / LR * var
    return (np.clip(linear, -0.5, 0.5) - linear) / (np.sqrt(total) / LR + 2 * 0.2), total, linear


STEPS = {
    "Momentum": (momentum, {"lr": LR, "momentum": B1}),
    "KerasMomentum": (keras_momentum, {"lr": LR, "momentum": B1}),
    "Adam": (adam, ADAM),
    "AdamWithAmsgrad": (amsgrad, ADAM),
    "AdaMax": (adamax, {name: value for name, value in ADAM.items() if name != "beta2_power"}),
    "AdagradV2": (adagrad, {"lr": LR, "epsilon": EPS}),
    "Adadelta": (adadelta, {"lr": LR, "rho": B2, "epsilon": EPS}),
    "CenteredRMSProp": (centered_rms_prop, RMS_PROP),
    "Ftrl": (ftrl, {"lr": LR, "l1": 0.5, "l2": 0.2, "lr_power": -0.5}),
}


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-12), (np.float16, 4e-3)])
@pytest.mark.parametrize("name", STEPS)
def test_step(name, dtype, tolerance):
    formula, scalars = STEPS[name]
    slots = formula.__code__.co_varnames[1 : formula.__code__.co_argcount]
    rng = np.random.default_rng(1)
    size = 40_000  # enough for several threads
    grad = rng.uniform(-1, 1, size).astype(dtype)
    values = [rng.uniform(*((0, 0.5) if s == "mg" else (1, 2)), size).astype(dtype) for s in slots]
    variables = [tf.Variable(value) for value in values]
    getattr(tf.raw_ops, f"ResourceApply{name}")(
        grad=grad,
        **{slot: variable.handle for slot, variable in zip(slots, variables, strict=True)},
        **{key: dtype(value) for key, value in scalars.items()},
    )
    expected = formula(*(x.astype(np.float64) for x in (grad, *values)))
    for variable, value in zip(variables, expected, strict=True):
        np.testing.assert_allclose(variable.numpy(), value, rtol=tolerance, atol=tolerance)


def test_reference_form_returns_the_variable():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        var = tf.raw_ops.VariableV2(shape=[2], dtype=tf.float32)
        session.run(tf.raw_ops.Assign(ref=var, value=[1.0, 2.0]))
        step = tf.raw_ops.ApplyGradientDescent(var=var, alpha=0.5, delta=[2.0, -2.0])
        assert [session.run(step).tolist() for _ in range(2)] == [[0, 3], [-1, 4]]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"grad": [1.0]}, "gradient has shape"), ({"lr": [1.0]}, "lr"), ({"accum": None}, "twice")],
)
def test_a_refused_step_changes_nothing(change, message):
    var, accum = tf.Variable([1.0, 2.0]), tf.Variable([1.0, 1.0])
    arguments = {"accum": accum.handle, "lr": 0.1, "grad": [1.0, 1.0], "momentum": 0.9}
    arguments |= {name: value or var.handle for name, value in change.items()}
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        tf.raw_ops.ResourceApplyMomentum(var=var.handle, **arguments)
    assert var.numpy().tolist() == [1, 2]


def test_moments_do_not_decay_into_subnormal_numbers():
    weights, mean, square = (tf.Variable([value] * 9) for value in (1.0, 1e-37, 1.0))
    for _ in range(10):
        tf.raw_ops.ResourceApplyAdam(
            var=weights.handle,
            m=mean.handle,
            v=square.handle,
            beta1_power=0.0,
            beta2_power=0.0,
            lr=0.1,
            beta1=0.5,
            beta2=0.999,
            epsilon=1e-7,
            grad=tf.zeros([9]),
        )
    assert (mean.numpy() < 1e-37).all()
    assert not 0 < mean.numpy()[0] < np.finfo(np.float32).tiny
    # Other arithmetic keeps them.
    assert (tf.constant(1e-37) / 1e3).numpy() > 0
