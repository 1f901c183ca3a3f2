"""MOVED"""

from ctxdu.clients.content import quoted_answers as quoted_answers  # MOVED
