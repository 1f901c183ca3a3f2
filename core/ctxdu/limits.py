"""Limits on input. Each is far above real use; past one, ctxdu refuses at once."""

MEGABYTE = 1 << 20

MAX_FILE_BYTES = 64 * MEGABYTE
MAX_NESTING = 100
MAX_YAML_EXPANSION = 8 * MEGABYTE
