"""Writes a new plugin project: the build files of `_template/` around one of the examples."""

from __future__ import annotations

import re
from pathlib import Path

from tfcore._native import NATIVE_DIR

KINDS = ("kernel", "optimizer", "filesystem", "device", "profiler")

# A device's type may have no digit in it.
_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
_BUILT_IN = {"device": ("cpu", "default"), "filesystem": ("file",)}


def _spellings(name: str, kind: str) -> dict[str, str]:
    """What takes the place of each name in the example. Longer ones come first."""
    words = re.findall(r"[A-Za-z0-9]+", name)
    snake = "_".join(words).lower()
    camel = "".join(word[0].upper() + word[1:] for word in words)
    return {
        f"example_{kind}": snake,
        "example_KIND": snake,
        "SoftShrink": f"{camel}SoftShrink",
        "Example": camel,
        "EXAMPLE": re.sub(r"\d", lambda digit: _DIGITS[int(digit[0])], snake.upper()),
        "example": snake.replace("_", ""),
    }


def write_project(folder: Path, kind: str) -> list[Path]:
    """The project is named after the folder. Raises ValueError rather than overwrite anything."""
    name = folder.absolute().name
    if not re.fullmatch(r"[A-Za-z]([\w-]*[A-Za-z0-9])?", name, re.ASCII):
        raise ValueError(
            f"'{name}' cannot name a plugin. Start with a letter, and join letters and digits "
            "with '_' or '-'."
        )
    if name.lower() in ("tfcore", "tensorflow"):
        raise ValueError(f"installing a project named '{name}' would replace that package.")
    if name.lower() in _BUILT_IN.get(kind, ()):
        raise ValueError(f"tfcore has a {kind} named '{name}' already. Choose another name.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} exists already. Choose another name, or remove it.")

    texts = {}
    for template in (Path(__file__).parent / "_template").glob("*.in"):
        text = template.read_text(encoding="utf-8").replace("A KIND", f"{_article(kind)} {kind}")
        texts[".gitignore" if template.stem == "gitignore" else template.stem] = text
    example = Path(NATIVE_DIR, "plugin_examples", f"example_{kind}")
    for place in (f"src/example_{kind}.c", f"tests/test_example_{kind}.py"):
        texts[place] = (example / Path(place).name).read_text(encoding="utf-8")

    spellings = _spellings(name, kind)
    pattern = re.compile("|".join(spellings))
    files = {
        folder / pattern.sub(lambda found: spellings[found[0]], place): pattern.sub(
            lambda found: spellings[found[0]], text
        )
        for place, text in texts.items()
    }
    files[folder / ".tfcore-home"] = f"{NATIVE_DIR}\n"
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return sorted(files)


def _article(kind: str) -> str:
    return "An" if kind[0] in "aeiou" else "A"
