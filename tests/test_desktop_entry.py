import os
import shutil
import subprocess
import sys

import pytest

from paths import ROOT
from resources import ICON


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries belong to Linux")
def test_the_entry_names_the_program_wherever_it_is_and_can_be_removed(tmp_path):
    folder, data = tmp_path / "My $5 stick", tmp_path / "data"
    shutil.copytree(ROOT / "scripts" / "packaging" / "linux", folder / "_internal")
    shutil.copy(ICON, folder / "_internal")
    script = shutil.copy(folder / "_internal" / "add-to-desktop", folder)
    environment = os.environ | {"XDG_DATA_HOME": str(data)}

    subprocess.run([script], env=environment, check=True)
    lines = (data / "applications" / "bvlab.desktop").read_text().splitlines()
    assert [line for line in lines if line.startswith("Exec=")] == [
        rf'Exec="{tmp_path}/My \\$5 stick/bvlab" %f'
    ]
    assert "*.bvlab" in (data / "mime" / "packages" / "bvlab.xml").read_text()

    subprocess.run([script, "--remove"], env=environment, check=True)
    assert not list(data.rglob("bvlab.*"))
