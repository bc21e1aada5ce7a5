"""Build dist/Tercet-VERSION-Setup.exe: `python packaging/windows.py`. Needs micromamba and NSIS.

The installer holds an ordinary Python and the published wheels, at the versions in constraints.txt.
Nothing is frozen, since numba compiles from source files, and PyAV and simulations run in Python
processes of their own.
"""

import json
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
VERSION = runpy.run_path(str(ROOT / "tercet" / "version.py"))["__version__"]
PYTHON = (ROOT / ".python-version").read_text().strip()
QT_MODULES = ("Core", "Gui", "Widgets", "Svg", "Multimedia", "Network", "OpenGL", "OpenGLWidgets")
QT_KEPT = (
    *(name for module in QT_MODULES for name in (f"Qt{module}.pyd", f"Qt6{module}.dll")),
    *("*.py", "support/*.py", "pyside6.abi3.dll", "*140*.dll"),
    *("plugins/platforms/qwindows.dll", "plugins/iconengines/*", "plugins/multimedia/windows*"),
    *("plugins/imageformats/qjpeg.dll", "plugins/imageformats/qsvg.dll"),
)
NEVER_LOADED = (
    *("Library", "Scripts", "Tools", "conda-meta", "include", "libs", "**/*.pdb", "**/__pycache__"),
    *("Lib/test", "Lib/idlelib", "Lib/tkinter", "Lib/ensurepip", "DLLs/t[ck]*", "DLLs/_tkinter*"),
    *("Lib/site-packages/bin", "Lib/site-packages/pyqtgraph/examples"),
    *("Lib/site-packages/scipy/**/tests", "Lib/site-packages/num*/**/tests"),
)


def run(*command: object) -> None:
    subprocess.run([str(part) for part in command], check=True)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def add_python(python: Path, licences: Path) -> None:
    run(
        *("micromamba", "create", "--yes", "--quiet", "--always-copy", "--prefix", python),
        *("--platform", "win-64", "--override-channels", "-c", "conda-forge", f"python={PYTHON}"),
    )
    for record in (python / "conda-meta").glob("*.json"):
        package = json.loads(record.read_bytes())
        if (texts := Path(package["extracted_package_dir"], "info", "licenses")).is_dir():
            shutil.copytree(texts, licences / f"{package['name']}-{package['version']}")
    # Beside the modules that need them, libraries are found with nothing added to PATH.
    for library in (python / "Library" / "bin").glob("*.dll"):
        if not (python / library.name).exists():
            shutil.move(library, python / "DLLs")
    for unwanted in ("lib", "bin", "Lib/site-packages"):  # pip, which comes with it
        remove(python / unwanted)
    # With this file, Python ignores any other Python's settings on the same computer.
    paths = "Lib\nDLLs\nLib\\site-packages\nimport site\n"
    (python / f"python{PYTHON.replace('.', '')}._pth").write_text(paths)


def add_packages(packages: Path, licences: Path, scratch: Path) -> None:
    pip = (sys.executable, "-m", "pip", "--quiet")
    run(*pip, "wheel", "--no-deps", "--wheel-dir", scratch, ROOT)
    # pip goes by the building system in a requirement "on Windows only". The one such package,
    # tqdm's colorama, comes with pyqtgraph anyway.
    run(
        *(*pip, "install", "--target", packages, "--only-binary=:all:", "--no-compile"),
        *("--platform", "win_amd64", "--python-version", PYTHON, *scratch.glob("*.whl")),
        *("--constraint", ROOT / "constraints.txt"),
    )
    shutil.copytree(HERE / "licences", licences, dirs_exist_ok=True)
    for package in distributions(path=[str(packages)]):
        for file in package.files or ():
            if file.name.upper().startswith(("LICEN", "COPYING", "NOTICE")):
                copy = licences / f"{package.name}-{package.version}" / "-".join(file.parts[1:])
                copy.parent.mkdir(exist_ok=True)
                shutil.copy(packages / file, copy)
    qt = packages / "PySide6"
    kept = {file for pattern in QT_KEPT for file in qt.glob(pattern)}
    for unwanted in [file for file in qt.rglob("*") if file.is_file() and file not in kept]:
        unwanted.unlink()
    for folder in sorted(qt.rglob("*"), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def draw_icon(path: Path) -> None:
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(ROOT / "tercet" / "resources" / "icon.svg"))
    reader.setScaledSize(reader.size() * (256 / reader.size().width()))
    if not reader.read().save(str(path)):
        sys.exit("Qt could not write the icon.")


def main() -> None:
    if missing := [tool for tool in ("micromamba", "makensis") if not shutil.which(tool)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    installer = ROOT / "dist" / f"Tercet-{VERSION}-Setup.exe"
    installer.parent.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        app = Path(scratch, "app")
        python, licences = app / "python", app / "licences"
        add_python(python, licences)
        add_packages(python / "Lib" / "site-packages", licences, Path(scratch))
        for path in [path for pattern in NEVER_LOADED for path in python.glob(pattern)]:
            remove(path)
        draw_icon(app / "tercet.ico")
        (app / "tercet.cmd").write_bytes(b'@"%~dp0python\\python.exe" -m tercet %*\r\n')
        values = {"APP": app, "VERSION": VERSION, "OUT": installer}
        run("makensis", "-V2", *(f"-D{name}={values[name]}" for name in values), HERE / "setup.nsi")
    print(f"{installer}: {installer.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
