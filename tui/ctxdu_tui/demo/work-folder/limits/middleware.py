"""Holds each API key to its plan's rate."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from limits.bucket import Bucket
from limits.plans import limit_for

EXEMPT_PATHS = ("/health", "/metrics")


@dataclass
class Response:
    status: int
    headers: dict[str, str] = field(default_factory=dict)


class RateLimiter:
    def __init__(self, handle: Callable[[str], Response]) -> None:
        self._handle = handle
        self._buckets: dict[str, Bucket] = {}
        self._last_sweep = time.monotonic()

    def __call__(self, path: str, key: str, plan: str) -> Response:
        if path in EXEMPT_PATHS:
            return self._handle(path)
        now = time.monotonic()
        self.sweep(now)
        bucket = self.bucket_for(key, plan, now)
        if wait := bucket.take(now):
            return self.refuse(wait)
        response = self._handle(path)
        response.headers["RateLimit-Limit"] = str(limit_for(plan))
        response.headers["RateLimit-Remaining"] = str(int(bucket.tokens))
        return response

    def bucket_for(self, key: str, plan: str, now: float) -> Bucket:
        """A new key starts with a full bucket."""
        limit = limit_for(plan)
        bucket = self._buckets.get(key)
        if bucket is None or bucket.size != limit:
            bucket = Bucket(size=limit, per_second=limit / 60, tokens=limit, updated=now)
            self._buckets[key] = bucket
        return bucket

    def refuse(self, wait: float) -> Response:
        return Response(429, {"Retry-After": str(int(wait))})

    def sweep(self, now: float) -> None:
        """Forgets the keys that have been idle long enough to be full again."""
        if now - self._last_sweep < 60:
            return
        self._last_sweep = now
        idle = [key for key, bucket in self._buckets.items() if now - bucket.updated > 60]
        for key in idle:
            del self._buckets[key]
