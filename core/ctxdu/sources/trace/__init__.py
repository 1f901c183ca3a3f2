"""A trace: one line for each call of the Python API. docs/traces.md describes the format."""
