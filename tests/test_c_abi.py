import subprocess
from pathlib import Path

from macrame._native import LIBRARY

EXAMPLE = Path(__file__).parent.parent / "examples" / "link.c"


def test_the_c_example_runs_against_the_installed_header_and_library(tmp_path):
    folder, program = Path(LIBRARY).parent, tmp_path / "link"
    flags = ["-Wall", "-Werror", f"-I{folder}", f"-L{folder}", f"-Wl,-rpath,{folder}"]
    subprocess.run(["cc", "-std=c23", EXAMPLE, "-o", program, *flags, "-lmacrame"], check=True)
    assert subprocess.check_output([program], text=True).splitlines() == [
        "child 2 has parent 0",
        "child 3 has parent 2",
        "child 4 has parent 2",
    ]
