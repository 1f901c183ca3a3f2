"""A token bucket."""

from dataclasses import dataclass


@dataclass
class Bucket:
    size: float
    per_second: float
    tokens: float = 0.0
    updated: float = 0.0

    def take(self, now: float) -> float:
        """Takes a token and returns 0, or returns the seconds until there is one."""
        self.tokens = min(self.size, self.tokens + (now - self.updated) * self.per_second)
        self.updated = now
        if self.tokens < 1:
            return (1 - self.tokens) / self.per_second
        self.tokens -= 1
        return 0.0
