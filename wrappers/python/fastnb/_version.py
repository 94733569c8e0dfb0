"""The release. A test keeps pyproject.toml, CMakeLists.txt and CITATION.cff in step with it."""

VERSION = "0.1.0"
