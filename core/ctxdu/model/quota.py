"""How much of a plan's allowance is used, as the provider reports it."""

from typing import NamedTuple

# Chosen: Codex's time for one reset was seen to vary by 7 seconds.
RESET_DRIFT_SECONDS = 120


class QuotaReading(NamedTuple):
    """Of one window, for the whole account. Times are in seconds since the epoch."""

    time: float
    limit: str
    """The provider's name for the allowance, where it has several."""
    window_minutes: int
    used_percent: float
    resets_at: float

    def is_news_after(self, earlier: "list[QuotaReading]") -> bool:
        """Whether it differs from the last reading of its kind."""
        for last in reversed(earlier):
            if (last.limit, last.window_minutes) == (self.limit, self.window_minutes):
                has_reset = abs(self.resets_at - last.resets_at) > RESET_DRIFT_SECONDS
                return has_reset or self.used_percent != last.used_percent
        return True


def quota_reading(
    time: float, limit: str, minutes: int, percent: object, resets_at: object
) -> QuotaReading | None:
    """None unless the figures are sound, and of a window that was open at `time`."""
    if not (isinstance(percent, int | float) and isinstance(resets_at, int | float)):
        return None
    is_open = time < resets_at <= time + 2 * minutes * 60  # Twice, as clocks differ.
    if not (is_open and 0 <= percent < 1000):
        return None
    return QuotaReading(time, limit, minutes, round(percent, 2), resets_at)
