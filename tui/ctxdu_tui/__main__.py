"""The entry point. Errors become an exit status here and nowhere else."""

import contextlib
import gc
import os
import sys
from typing import NoReturn

from ctxdu_tui.exit_status import BAD_INPUT, CRASHED, INTERRUPTED, PIPE_CLOSED


def main() -> NoReturn:
    # ctxdu makes many objects and few cycles, so frequent collection only costs time.
    gc.set_threshold(100_000, 20, 100)
    status = run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, ValueError, AttributeError):
            stream.flush()
    # Freeing a vocabulary piece by piece would add a tenth of a second to every command.
    os._exit(status)


def run(arguments: list[str]) -> int:
    if arguments[:1] in (["statusline"], ["hook"]) and not {"-h", "--help"} & set(arguments):
        from ctxdu_tui import agent_hooks

        if arguments[0] == "statusline":
            return agent_hooks.statusline()
        return agent_hooks.hook(*arguments[1:])

    import click

    from ctxdu.io import files
    from ctxdu.model.errors import CtxduError
    from ctxdu_tui import terminal
    from ctxdu_tui.cli import cli

    try:
        return int(cli.main(arguments, "ctxdu", standalone_mode=False) or 0)
    except CtxduError as error:
        terminal.complain(str(error))
        return BAD_INPUT
    except click.ClickException as error:
        terminal.complain(error.format_message())
        return BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except terminal.PipeClosedError:
        return PIPE_CLOSED
    except Exception as error:  # noqa: BLE001 - a default traceback could quote private text
        if isinstance(error, FileNotFoundError) and files.working_folder() is None:
            # It can go at any moment, and then so does the meaning of every relative path.
            terminal.complain(files.WORKING_FOLDER_IS_GONE)
            return BAD_INPUT
        terminal.note(terminal.crash_report(error))
        return CRASHED


if __name__ == "__main__":
    main()
