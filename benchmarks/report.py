"""The benchmark's results, as a table and as a chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """`costs` has seconds or MiB by runtime. The target is how many times less tfcore may cost."""

    title: str
    costs: dict[str, float]
    target: float
    against_tensorflow: bool = False
    is_memory: bool = False

    @property
    def best_peer(self) -> str:
        return min((name for name in self.costs if name != "tfcore"), key=self.costs.__getitem__)

    @property
    def rival(self) -> str:
        return "TensorFlow" if self.against_tensorflow else self.best_peer

    def ratio(self, name: str) -> float:
        return self.costs[name] / self.costs["tfcore"]

    def cost(self, name: str) -> str:
        value = self.costs[name]
        if self.is_memory:
            return f"{value:.0f} MiB"
        scale, unit = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
        return f"{value * scale:.3g} {unit}"


def format_table(rows: Sequence[Row]) -> str:
    lines = [
        "| Work | tfcore | TensorFlow | Best peer | Times better | Target |",
        "| --- " * 6 + "|",
    ]
    for row in rows:
        ratio = row.ratio(row.rival)
        cells = [
            row.title,
            row.cost("tfcore"),
            row.cost("TensorFlow"),
            f"{row.best_peer} {row.cost(row.best_peer)}",
            f"{ratio:.2f} than {'TensorFlow' if row.against_tensorflow else 'the peer'}",
            f"{row.target:g}, {'met' if ratio >= row.target else '**missed**'}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def draw_chart(rows: Sequence[Row], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tfcore"})
    figure, axes = pyplot.subplots(figsize=(8, 1.2 + 0.3 * len(rows)), layout="constrained")
    titles = [row.title for row in rows]
    axes.scatter([row.ratio("TensorFlow") for row in rows], titles, marker="s", label="TensorFlow")
    axes.scatter([row.ratio(row.best_peer) for row in rows], titles, label="the best peer")
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="How many times better tfcore is (right of the line) than")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.invert_yaxis()
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower right", ncols=2, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})
