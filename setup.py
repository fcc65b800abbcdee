"""Builds the Go core as a shared library, and the C module that calls it."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from glob import glob
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
LIBRARY = "libmacrame.so"


def require_tools() -> None:
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")[0]
    if not shutil.which("go"):
        sys.exit("macrame needs Go 1.27 or newer to build: install it from https://go.dev/dl")
    if not shutil.which(compiler):
        sys.exit(f"macrame needs a C compiler to build, and {compiler} is not on PATH")
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        sys.exit("macrame needs Python's headers to build: install python3-dev")


def build_core(target: Path) -> None:
    # Only the C ABI is exported, or Python's sqlite3 could bind to the core's SQLite.
    if sys.platform == "darwin":
        exports = "-Wl,-exported_symbol,_macrame_*"
    else:
        exports = f"-Wl,--version-script={ROOT / 'capi' / 'exports.map'}"
    command = ["go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false"]
    command += [f"-ldflags=-w -extldflags \"'{exports}'\"", "-o", str(target), "./capi"]
    subprocess.run(command, cwd=ROOT, env={**os.environ, "CGO_ENABLED": "1"}, check=True)
    target.with_suffix(".h").unlink(missing_ok=True)  # cgo's; the ABI's header is macrame.h
    shutil.copyfile(ROOT / "capi" / "macrame.h", target.with_name("macrame.h"))


class BuildWithCore(build_ext):
    def run(self) -> None:
        require_tools()
        super().run()
        build_core(Path(self.get_ext_fullpath("macrame._bridge")).resolve().with_name(LIBRARY))


setup(
    ext_modules=[
        Extension(
            "macrame._bridge",
            sorted(glob("python/bridge/*.c")),
            depends=["python/bridge/bridge.h", "capi/macrame.h"],
            include_dirs=["capi"],
            define_macros=[("Py_LIMITED_API", "0x030F0000")],
            extra_compile_args=["-std=c23", "-O2", "-g0", "-fvisibility=hidden"],
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildWithCore},
    options={"bdist_wheel": {"py_limited_api": "cp315"}},
)
