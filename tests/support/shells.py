"""How a shell turns a command into a program's arguments."""

import json
import re
import subprocess
import sys


def shell_words(command):
    """What this system's own shell passes on."""
    echo = f'"{sys.executable}" -c "import json, sys; print(json.dumps(sys.argv[1:]))"'
    return json.loads(subprocess.run(f"{echo} {command}", shell=True, capture_output=True, check=True).stdout)


def windows_words(command):
    """By the rules of Microsoft's C runtime, after a check that neither shell would act on the command."""
    assert not re.search(r"[\^&|<>(),;{}@']", "".join(command.split('"')[::2]))
    # Before a quote, a backslash is an escape to the runtime and not to PowerShell.
    assert not re.search(r'%.*%|\$[\w{(]|[`“”\n]|\\"', command)
    found = re.findall(r'"((?:[^"]|"")*)"|(\S+)', command)
    return [plain or quoted.replace('""', '"') for quoted, plain in found]
