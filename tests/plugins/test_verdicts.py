"""A trial's verdict is kept for as long as it holds."""

import json
import os
import signal

import pytest

from tests.plugins.support import compile_library, kernel_plugin, statuses

# Each start adds a byte to the file `runs`, and files in the working directory steer the plugin.
STEERED = kernel_plugin(
    "Steered",
    """FILE* log = fopen("runs", "a"); fputc('.', log); fclose(log);
    if (access("hang", F_OK) == 0) for (;;) sleep(1);
    if (access("crash", F_OK) == 0) abort();""",
)


@pytest.fixture
def plugin(site):
    return site.build(STEERED, "steered")


def starts(site, **options):
    """Imports tfcore, and gives the plugin's status and how often it ran."""
    log = site.root / "runs"
    log.write_text("")
    return site.records(**options)[0]["steered.so"]["status"], log.stat().st_size


def verdict_files(site):
    return list((site.root / "cache" / "tfcore" / "plugins").iterdir())


def test_a_sound_plugin_is_tried_again_only_after_a_change(site):
    library = compile_library("", site.root / "libdep.so", link=False)
    plugin = site.build(STEERED, "steered", library)
    assert starts(site) == ("loaded", 2)
    assert starts(site) == ("loaded", 1)
    plugin.write_bytes(plugin.read_bytes())
    assert starts(site) == ("loaded", 2)
    library.write_bytes(library.read_bytes())
    assert starts(site) == ("loaded", 2)
    [file] = verdict_files(site)
    file.write_bytes(file.read_bytes()[:-9])
    assert starts(site) == ("loaded", 2)


def test_a_hang_is_remembered_until_it_expires_or_is_checked(site, plugin):
    site.env["TFCORE_PLUGIN_TIMEOUT"] = 0.7
    (site.root / "hang").touch()
    assert starts(site) == ("failed", 1)
    assert starts(site) == ("failed", 0)
    os.utime(*verdict_files(site), (1e9, 1e9))
    assert starts(site) == ("failed", 1)
    (site.root / "hang").unlink()
    assert starts(site) == ("failed", 0)
    del site.env["TFCORE_PLUGIN_TIMEOUT"]
    report = json.loads(site.python("-m", "tfcore", "plugin", "check", plugin, "--json").stdout)
    assert (report["status"], report["provides"]) == ("ok", {"op": ["Steered"]})
    assert report["output"] == "started Steered\n"
    assert starts(site, TFCORE_PLUGIN_TIMEOUT=0.7) == ("loaded", 1)


def test_a_trusted_plugin_that_turns_fatal_is_tried_again(site, plugin):
    assert starts(site) == ("loaded", 2)
    (site.root / "crash").touch()
    site.run(status=-signal.SIGABRT)
    assert starts(site) == ("failed", 1)
    (site.root / "crash").unlink()
    assert starts(site) == ("loaded", 2)
    (site.root / "crash").touch()
    assert "SIGABRT" in site.python("-m", "tfcore", "plugin", "check", plugin, status=1).stdout
    assert starts(site) == ("failed", 1)


def test_an_unwritable_home_moves_the_cache_and_no_cache_costs_only_trials(site, plugin):
    # Below a file nothing can be made, not even by root.
    site.env.update(XDG_CACHE_HOME="", HOME=plugin / "home")
    assert starts(site) == ("loaded", 2)
    assert starts(site) == ("loaded", 1)
    [fallback] = site.root.glob("tfcore-plugin-cache-*")
    fallback.chmod(0o777)
    assert starts(site) == ("loaded", 2)


def test_many_processes_import_at_once(site, plugin):
    site.build(kernel_plugin("Bad", "abort();"), "bad")
    code = "import tfcore; print(*(record.status for record in tfcore.plugins.status()))"
    processes = [site.start("-c", code, TFCORE_PLUGIN_TIMEOUT=60) for _ in range(6)]
    assert [process.communicate()[0] for process in processes] == ["failed loaded\n"] * 6
    assert len(verdict_files(site)) == 2
    assert statuses(site.records()[0]) == {"bad.so": "failed", "steered.so": "loaded"}
