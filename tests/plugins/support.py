import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tfcore as tf

EXAMPLES = Path(__file__).parents[2] / "plugins"


def compile_library(source, target, *flags, link=True):
    """`source` is a file or C text. Without `link`, the library names no runtime."""
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("needs Linux and a C compiler")
    is_text = isinstance(source, str)
    command = ["cc", "-shared", "-fPIC", "-pthread", "-std=gnu11", "-Wall", "-Werror", "-o", target]
    command += [*tf.sysconfig.get_compile_flags(), "-x", "c", "-" if is_text else source]
    command += ["-x", "none", "-Wl,--no-as-needed", *flags]
    command += tf.sysconfig.get_link_flags() if link else []
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(command, input=source if is_text else None, text=True, check=True)
    return target


class Site:
    """A site-packages folder and a cache of its own, for Python processes that a test starts."""

    def __init__(self, root):
        self.root = root
        self.folder = root / "site-packages" / "tfcore-plugins"
        self.folder.mkdir(parents=True, mode=0o755)
        self.paths = [self.folder.parent]
        self.env = {"XDG_CACHE_HOME": root / "cache", "TMPDIR": root}

    def build(self, source, name, *flags, link=True):
        file = name if ".so" in name else f"{name}.so"
        return compile_library(source, self.folder / file, *flags, link=link)

    def start(self, *arguments, cwd=None, **env):
        paths = [*self.paths, *filter(None, [os.environ.get("PYTHONPATH")])]
        env = {"PYTHONPATH": os.pathsep.join(map(str, paths)), **self.env, **env}
        return subprocess.Popen(
            [sys.executable, *arguments],
            env={**os.environ, **{name: str(value) for name, value in env.items()}},
            cwd=cwd or self.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def python(self, *arguments, status=0, **options):
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=300)
            finally:
                process.kill()
        assert process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def run(self, code="", **options):
        """Runs the code after `import tfcore as tf`. Options in capitals set the environment."""
        return self.python("-c", f"import tfcore as tf\n{code}", **options)

    def pytest(self, *paths):
        """Runs tests that need the plugins of this site, and requires that none is skipped."""
        options = ["-q", "-p", "no:cacheprovider", *paths]
        env = {"TFCORE_STRICT_PLUGINS": 1, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
        assert "skipped" not in self.python("-B", "-m", "pytest", *options, **env).stdout

    def records(self, before="", **options):
        """Gives the status of each plugin by its file's name, and the process's standard error."""
        code = f"{before}\nimport json, tfcore\nprint(json.dumps(tfcore.plugins.status()))"
        result = self.python("-c", code, **options)
        records = json.loads(result.stdout)
        return {Path(record["path"]).name: record for record in records}, result.stderr


def kernel_plugin(op, body="", top=""):
    """C source of a plugin that runs `body`, says that it has started, and registers an op."""
    return f"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include "tensorflow/c/kernels.h"
#include "tensorflow/c/ops.h"
{top}
void TF_InitKernel(void) {{
  {body}
  fputs("started {op}\\n", stderr);
  TF_RegisterOpDefinition(TF_NewOpDefinitionBuilder("{op}"), NULL);
}}
"""


def statuses(records):
    return {name: record["status"] for name, record in records.items()}


def warnings_in(stderr):
    return [line for line in stderr.splitlines() if "skipped plugin" in line]
