"""What the user is shown before a server is started."""

import re
import shlex

from ctxdu.inspection.probe.echoes import own_secrets
from ctxdu.inspection.probe.target import ProbeTarget

# Variables that are known to decide which code runs. The values of others stay private.
_CHOOSES_CODE = re.compile(
    r".*PATH|HOME|ENV|BASH_ENV|ZDOTDIR|(?:LD_|DYLD_|NODE_|PYTHON|RUBY|PERL5|JAVA_).*"
    r"|NPM_CONFIG_REGISTRY|(?:PIP|UV)_(?>.*?INDEX).*",
    re.I,
)
_LONG_GAP = re.compile(r" {4,}")


def description_of(target: ProbeTarget) -> list[str]:
    variables = [
        f"{_word(name)}={_word(value)}" if _CHOOSES_CODE.fullmatch(name) else _word(name)
        for name, value in target.environment.items()
    ]
    lines = [
        f"Server:    {_word(target.name)}, for {target.client}",
        f"From:      {_word(str(target.configured_in))}",
        f"Folder:    {_word(str(target.folder))}",
    ]
    if variables:
        lines.append(f"Variables: {' '.join(variables)}")
    # Last, so that nothing can push it off the screen.
    lines.append(f"Command:   {' '.join(map(_word, target.words))}")
    return lines


def _word(word: str) -> str:
    """Quoted, on one line, with nothing invisible, and with the user's secrets by name."""
    for name, value in own_secrets().items():
        word = word.replace(value, f"${{{name}}}")
    visible = "".join(one if one.isprintable() else ascii(one)[1:-1] for one in word)
    return shlex.quote(_LONG_GAP.sub(lambda gap: f"<{len(gap[0])} spaces>", visible))
