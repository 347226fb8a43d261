"""Cases for csrc/ops/training."""

from tests.compat.cases.state import edit_variables, for_each

ADAM = ["beta1_power", "beta2_power", "lr", "beta1", "beta2", "epsilon"]
RMS_PROP = ["lr", "rho", "momentum", "epsilon"]
# Slots, scalars and a boolean attribute.
OPTIMIZERS = {
    "GradientDescent": ([], ["alpha"], None),
    "Momentum": (["accum"], ["lr", "momentum"], "use_nesterov"),
    "KerasMomentum": (["accum"], ["lr", "momentum"], "use_nesterov"),
    "Adam": (["m", "v"], ADAM, "use_nesterov"),
    "AdamWithAmsgrad": (["m", "v", "vhat"], ADAM, None),
    "AdaMax": (["m", "v"], ["beta1_power", "lr", "beta1", "beta2", "epsilon"], None),
    "Adagrad": (["accum"], ["lr"], "update_slots"),
    "AdagradV2": (["accum"], ["lr", "epsilon"], "update_slots"),
    "Adadelta": (["accum", "accum_update"], ["lr", "rho", "epsilon"], None),
    "RMSProp": (["ms", "mom"], RMS_PROP, None),
    "CenteredRMSProp": (["mg", "ms", "mom"], RMS_PROP, None),
    "Ftrl": (["accum", "linear"], ["lr", "l1", "l2", "lr_power"], "multiply_linear_by_lr"),
    "FtrlV2": (
        ["accum", "linear"],
        ["lr", "l1", "l2", "l2_shrinkage", "lr_power"],
        "multiply_linear_by_lr",
    ),
}
OPS = [f"ResourceApply{name}" for name in OPTIMIZERS] + [
    f"Apply{name}" for name in OPTIMIZERS if name not in ("KerasMomentum", "AdamWithAmsgrad")
]


@for_each(OPS, tolerance=2, rounds=8)
def step(tf, g, op):
    slots, scalars, flag = OPTIMIZERS[op.partition("Apply")[2]]
    dtype, shape = g.dtype(), g.shape()
    # A mean square stays above the square of the mean.
    variables = [
        g.array(shape, dtype, *((0, 0.5) if s == "mg" else (1, 2))) for s in ["var", *slots]
    ]
    arguments = {name: g.array([], dtype, 0.3, 0.7) for name in scalars}
    if "lr_power" in arguments:
        arguments["lr_power"] = g.array([], dtype, *g.choice([(-0.5, -0.5), (-1, 0)]))
    if flag:
        arguments[flag] = g.bool()
    gradient = "delta" if op.endswith("Descent") else "grad"
    arguments[gradient] = g.array(shape, dtype, -1, 1)
    changes = [{}, {gradient: g.array([*shape, 2], dtype)}, {scalars[0]: g.array([2], dtype, 0, 1)}]
    return [
        edit_variables(tf, op, variables, variables=["var", *slots], **{**arguments, **change})
        for change in changes
    ]
