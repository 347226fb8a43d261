"""What the installed C headers declare, read with regular expressions."""

import re
from pathlib import Path
from typing import NamedTuple

import tfcore as tf

INCLUDE = Path(tf.sysconfig.get_include())
HEADERS = sorted(path.relative_to(INCLUDE).as_posix() for path in INCLUDE.rglob("*.h"))
#: A plugin defines these.
ENTRY_POINTS = {
    "TF_InitKernel",
    "TF_InitGraph",
    "TF_InitPlugin",
    "SE_InitPlugin",
    "TF_InitProfiler",
}


class Function(NamedTuple):
    result: str
    name: str
    parameters: list[str]

    def __str__(self):
        return f"{self.result} {self.name}({', '.join(self.parameters) or 'void'});"


def code_of(header):
    text = (INCLUDE / header).read_text("utf-8")
    text = re.sub(r"TFCORE_BY_REFERENCE\((.*?)\)", r"\1&", text)
    return re.sub(r"/\*.*?\*/|//[^\n]*|^#(?:\\\n|[^\n])*", "", text, flags=re.S | re.M)


def _split(text, separator):
    """Split where no bracket is open."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "({") - (letter in ")}")
        if letter == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [" ".join(part.split()) for part in parts if part.strip() not in ("", "void")]


def functions(header):
    found = re.findall(r"TF_CAPI_EXPORT\s+([^;(]*?)(\w+)\(([^;]*)\);", code_of(header))
    return [Function(result.strip(), name, _split(rest, ",")) for result, name, rest in found]


def structs(header):
    """Map the name of each struct that has a body to those of its members."""
    members = {}
    body = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
    for tag, text, alias in re.findall(
        rf"(?m)^(?:typedef )?struct\s+(\w*)\s*{body}\s*(\w*);", code_of(header)
    ):
        names = (re.search(r"\(\*\s*(\w+)\)|(\w+)(?:\[.*\])?$", line) for line in _split(text, ";"))
        members[alias or tag] = [name[1] or name[2] for name in names if name]
    return members


def enumerators(header):
    bodies = re.findall(r"\benum\s*\w*\s*\{([^}]*)\}", code_of(header))
    return [item.split("=")[0].strip() for body in bodies for item in _split(body, ",")]
