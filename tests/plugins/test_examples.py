import pytest

from tests.plugins.support import EXAMPLES


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("example_*")))
def test_each_example_passes_its_own_test(site, name):
    site.build(EXAMPLES / name / f"{name}.c", name, "-Wextra")
    site.pytest(EXAMPLES / name)
