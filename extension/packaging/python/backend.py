"""The build backend (PEP 517) that pip calls for a checkout or a git URL. It only runs make and git."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from pathlib import Path


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    for program in "go", "make":
        if shutil.which(program) is None:
            raise RuntimeError(f"building psyql takes Go, make and a C compiler, and {program} is not on the PATH")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["make", "wheel", f"DIST={folder}"], check=True)
        (wheel,) = Path(folder).glob("*.whl")
        shutil.copy(wheel, wheel_directory)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    version = subprocess.run(["make", "-s", "version"], check=True, capture_output=True, text=True).stdout.strip()
    name = f"psyql-{version}"
    metadata = f"Metadata-Version: 2.2\nName: psyql\nVersion: {version}\nDynamic: Requires-Python\n"
    archive = Path(sdist_directory).resolve() / f"{name}.tar.gz"
    extra = f"--add-virtual-file={name}/PKG-INFO:{metadata}"
    subprocess.run(["git", "archive", f"--prefix={name}/", extra, f"--output={archive}", "HEAD"], check=True)
    return archive.name
