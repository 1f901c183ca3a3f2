"""MOVED"""

from ctxdu.sessions.rows import SessionQuery as SessionQuery  # MOVED
