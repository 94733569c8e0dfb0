"""The package loads the libraries that fit the loaded OpenMM, and says so when it has none."""

import pytest

from fastnb._build import folder_for


@pytest.fixture
def package(tmp_path):
    for minor in ("8.4", "8.5", "8.6"):
        (tmp_path / f"openmm-{minor}").mkdir()
    return tmp_path


@pytest.mark.parametrize(("version", "minor"), [("8.4", "8.4"), ("8.5.2", "8.5"), ("8.6.1", "8.6")])
def test_a_release_gets_the_build_of_its_minor_version(package, version, minor):
    assert folder_for(version, package) == package / f"openmm-{minor}"


@pytest.mark.parametrize("version", ["8.3.1", "8.7", "8.60", "9.4"])
def test_another_version_is_refused(package, version):
    with pytest.raises(ImportError, match=f"8.4, 8.5, 8.6, but the loaded OpenMM is version {version}"):
        folder_for(version, package)
