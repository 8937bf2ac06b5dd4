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
    assert not re.search(r"%.*%|\$[\w{(]|[`“”\n]", command)
    words, is_quoted, rest = [""], False, command
    while rest:
        token = re.match(r'(\\*)"|.', rest)
        rest = rest[token.end() :]
        if token[0] == " " and not is_quoted:
            words.append("")
        elif token[1] is None:
            words[-1] += token[0]
        else:
            pairs, is_escaped = divmod(len(token[1]), 2)
            is_doubled = is_quoted and not is_escaped and rest.startswith('"')
            words[-1] += "\\" * pairs + '"' * (is_escaped or is_doubled)
            rest = rest[is_doubled:]
            is_quoted ^= not (is_escaped or is_doubled)
    return words
