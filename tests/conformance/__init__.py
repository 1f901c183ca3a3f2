"""Checks what ctxdu says of each client against what the real client sends.

    make conformance ONLY=codex
    PYTHONPATH=tests .venv/bin/python -m conformance tests/conformance/test_codex.py -x -k resume

Both install the clients of `versions.toml` and run pytest in a sealed box, which has a home of its
own. The second passes on any of pytest's arguments. With `--run SCRIPT` it runs a Python script
there instead. `--see FOLDER` shows the box one more folder, read-only. Nothing written inside
outlives it, so print what you want to see.

To add a client:

1. Pin its npm package in `versions.toml`. The box has it at `installed(NAME)`.
2. Subclass `driver.Driver` in `drivers/CLIENT.py`. Point the client at `self.model.url`, with a
   made-up key, and turn off its telemetry, updates and downloads.
3. Write `test_CLIENT.py`. Put a `marker` in each piece of text, and compare with `checks`:

       with Codex(tmp_path) as codex:
           notes = write(codex.project / "notes.txt", marker("notes"))
           codex.run(marker("ask"), [codex.read(notes), marker("answer")])
           codex.resume(marker("again"), [Reply("Done.", usage=Usage(input=250_000))])
           assert_calls_match(codex, codex.log(), codex.model.calls)

`model.py` says what a script may hold. `mcp_server.py` is a server for the client to start.
A client takes seconds to start, so put many markers in one session, and share it between tests
with a module's fixture. Commit nothing that a client wrote: its logs hold its maker's prompts.
"""
