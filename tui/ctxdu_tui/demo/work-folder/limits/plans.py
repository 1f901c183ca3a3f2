"""Limits by plan."""

PER_MINUTE = {"free": 60, "paid": 600}


def limit_for(plan: str) -> int:
    return PER_MINUTE.get(plan, PER_MINUTE["free"])
