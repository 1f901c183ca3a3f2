"""What each source is shown when it is asked whether a file or folder is of its kind."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ctxdu.io import files, known_secrets
from ctxdu.model.options import Options


@dataclass
class Offer:
    """It is read and parsed at most once, however many sources look at it."""

    name: str
    options: Options
    given_text: str | None
    """Set where there is no file that could be read again: a pipe, or the clipboard."""
    base: Path
    """The folder that paths inside it start from."""
    memory: dict[object, Any]
    """What a source wants to keep until the same file is loaded again."""

    @property
    def path(self) -> Path:
        return Path(self.name)

    @cached_property
    def is_folder(self) -> bool:
        return self.given_text is None and is_meant_as_folder(self.path, self.options)

    @cached_property
    def text(self) -> str:
        if self.given_text is None:
            return files.read_text(self.path)
        if self.options.redact:
            known_secrets.of_this_source().learn(self.given_text)
        return self.given_text

    @cached_property
    def data(self) -> Any:
        """What the text holds as JSON or YAML. None for other text, and for a folder."""
        if self.is_folder:
            return None
        from ctxdu.sources.sniff import data_in

        return data_in(self.text, self.name)


def is_meant_as_folder(path: Path, options: Options) -> bool:
    """A work folder may be named by the start of its name, so it need not exist as written."""
    return files.is_folder(path) or (options.asks_for_task and not files.is_file(path))
