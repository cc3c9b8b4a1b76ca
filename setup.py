"""Builds the native modules with CMake and ninja. Metadata lives in pyproject.toml."""

import os
import shutil
import subprocess
import sys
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
        output = Path(self.get_ext_fullpath("anchorkit._cpu")).parent.resolve()
        options = {
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_MAKE_PROGRAM": shutil.which("ninja"),
            "CMAKE_LIBRARY_OUTPUT_DIRECTORY": output,
            "Python_EXECUTABLE": sys.executable,
            "pybind11_DIR": pybind11.get_cmake_dir(),
            "ANCHORKIT_NVCC": NVCC or "",
        }
        defines = [f"-D{name}={value}" for name, value in options.items()]
        subprocess.run(
            ["cmake", "-GNinja", "-S", ROOT, "-B", self.build_temp, *defines], check=True
        )
        subprocess.run(["cmake", "--build", self.build_temp], check=True)


modules = ["_cpu", "_statistical", *(["_cuda"] if NVCC else [])]
setup(
    ext_modules=[Extension(f"anchorkit.{name}", sources=[]) for name in modules],
    cmdclass={"build_ext": CMakeBuild},
)
