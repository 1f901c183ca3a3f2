"""MOVED"""

from ctxdu.sessions.spend import with_bill as with_bill  # MOVED
