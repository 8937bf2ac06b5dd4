# What goes into the executable. package.py runs this.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)

from notices import write_notices
from trimming import UNUSED_MODULES, is_needed, is_public, standard_modules, stripped

from resources import MANUAL, VERSION

ROOT = Path(SPECPATH).parents[1]
WORK = Path(workpath).parent
ICON = None if sys.platform == "linux" else str(next(WORK.glob("icon.*")))
TITLE = "Bias-Variance Lab"
PACKAGES_WITH_DATA = ("resources", "ziamath", "ziafont", "latex2mathml", "pptx")

found = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    datas=[
        (str(MANUAL), MANUAL.name),
        *(entry for name in PACKAGES_WITH_DATA for entry in collect_data_files(name)),
        # A model file may ask for their versions.
        *(entry for name in ("numpy", "scipy", "pandas", "scikit-learn") for entry in copy_metadata(name)),
        # Without it, SciPy gives wrong Sobol points and raises no error.
        *collect_data_files("scipy.stats", includes=["_sobol_direction_numbers.npz"]),
    ],
    # pyqtgraph, the commands and the registries of labs, views, data and models import by name.
    # A model file may use any of scikit-learn, SciPy and Python's library.
    hiddenimports=[
        "PySide6.QtOpenGL",
        "PySide6.QtOpenGLWidgets",
        *collect_submodules("engine"),
        *collect_submodules("bvlab"),
        *collect_submodules("gui"),
        *collect_submodules("sklearn", lambda name: "test" not in name and ".externals" not in name),
        *collect_submodules("scipy", is_public),
        *(module for name in standard_modules() for module in collect_submodules(name, is_public)),
    ],
    hookspath=[str(Path(SPECPATH, "hooks"))],
    excludes=UNUSED_MODULES,
    # An exported script quotes the source of a model.
    module_collection_mode={"engine.models": "pyz+py"},
)
notices = write_notices(WORK / "notices", found.pure, found.binaries, ROOT / "LICENSE")
datas = [*filter(is_needed, found.datas), *((f"resources/notices/{n.name}", str(n), "DATA") for n in notices)]
binaries = [stripped(entry, WORK / "stripped") for entry in found.binaries if is_needed(entry)]
modules = PYZ(found.pure)


def program(name, console):
    return EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=ICON, upx=False)


programs = [program("bvlab", console=sys.platform != "darwin")]
if sys.platform == "win32":
    # A Windows program either always has a console or cannot print, so there is one of each.
    programs.append(program(TITLE, console=False))
folder = COLLECT(*programs, binaries, datas, name="bvlab", upx=False)
if sys.platform == "darwin":
    # This has the Finder send a double-clicked lesson to the program.
    lessons = {"CFBundleTypeName": "Lesson", "CFBundleTypeExtensions": ["bvlab"], "CFBundleTypeRole": "Editor"}
    BUNDLE(
        folder,
        name=f"{TITLE}.app",
        icon=ICON,
        bundle_identifier="org.bvlab.bvlab",
        version=VERSION,
        info_plist={"CFBundleDocumentTypes": [lessons]},
    )
