"""The exit statuses. Scripts depend on them."""

FINE = 0
OVER_BUDGET = 1
BAD_INPUT = 2
CRASHED = 70
TERMINAL_CLOSED = 129
INTERRUPTED = 130
PIPE_CLOSED = 141
