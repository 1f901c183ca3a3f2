"""One incident for every framework's agent to work through, and what must hold of its requests."""

import base64
from dataclasses import dataclass, field
from itertools import pairwise

from support import prose, recount

BUDGET = 5_000
STEPS = 32
FAILING_STEP = 2
PINNED_STEP = 5
SYSTEM = "You are on call. " + prose(70, "Runbook")
DESCRIPTION = "Checks one service. " + prose(70, "Option")
TASK = "Find out why checkout is down."
ERROR = "ConnectionError: the certificate for ledger-db.internal has expired"
ANSWER = "The certificate expired."
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


def arguments(step):
    return {"path": f"services/{step}", "step": step}


def log_of(step):
    return "\n".join(f"service-{step} worker {n} answered in {step * n} ms" for n in range(35))


@dataclass
class Request:
    """What a scripted model was sent: (kind, call id, text) for each part of each message."""

    fixed: list = field(default_factory=list)
    parts: list = field(default_factory=list)

    @property
    def texts(self):
        return [text for _, _, text in self.parts]

    @property
    def tokens(self):
        return sum(map(recount, self.fixed + self.texts))

    def ids(self, wanted):
        return [call_id for kind, call_id, _ in self.parts if kind == wanted]


def assert_fitted_well(requests):
    assert len(requests) == STEPS + 1
    assert sum(recount(log_of(step)) for step in range(STEPS)) > 2 * BUDGET
    for step, request in enumerate(requests):
        assert SYSTEM in request.fixed
        assert request.tokens <= BUDGET
        assert request.ids("call") == request.ids("result")
        assert TASK in request.texts[0]
        if step > FAILING_STEP + 1:
            assert any(ERROR in text for text in request.texts)
            assert request.texts[-1] == log_of(step - 1)
    extended = [new.parts[: len(old.parts)] == old.parts for old, new in pairwise(requests)]
    assert sum(extended) >= 0.6 * STEPS
