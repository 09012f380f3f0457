"""The system's programs that some tests need. `.ci/run` installs them."""

import os
import shutil

import pytest


def program(*names):
    """The path of the first that is installed. With none the test is skipped, or in CI fails."""
    folders = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    for name in names:
        if path := shutil.which(name, path=folders):
            return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
