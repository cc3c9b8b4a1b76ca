"""Builds the native modules with CMake and ninja. Metadata lives in pyproject.toml."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pybind11
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).parent.resolve()
NVCC = None if os.environ.get("ANCHORKIT_CUDA") == "0" else shutil.which("nvcc")


class CMakeBuild(build_ext):
    def run(self) -> None:
        super().run()
        # Python run from the checkout imports the source tree, so that needs the modules too.
        self.copy_extensions_to_source()

    def build_extensions(self) -> None:
        # pip gives each build a new folder and pybind11. With fixed paths, ninja skips what's done.
        folder = ROOT / "build" / sysconfig.get_config_var("SOABI")
        headers = folder / f"pybind11-{pybind11.__version__}"
        if not headers.exists():
            shutil.copytree(Path(pybind11.__file__).parent, headers)
        output = Path(self.get_ext_fullpath("anchorkit._cpu")).parent.resolve()
        options = {
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_MAKE_PROGRAM": shutil.which("ninja"),
            "CMAKE_LIBRARY_OUTPUT_DIRECTORY": output,
            "Python_EXECUTABLE": sys.executable,
            "pybind11_DIR": headers / "share/cmake/pybind11",
            "ANCHORKIT_NVCC": NVCC or "",
        }
        defines = [f"-D{name}={value}" for name, value in options.items()]
        subprocess.run(["cmake", "-GNinja", "-S", ROOT, "-B", folder, *defines], check=True)
        subprocess.run(["cmake", "--build", folder], check=True)


modules = ["_cpu", "_statistical", *(["_cuda"] if NVCC else [])]
setup(
    ext_modules=[Extension(f"anchorkit.{name}", sources=[]) for name in modules],
    cmdclass={"build_ext": CMakeBuild},
)
