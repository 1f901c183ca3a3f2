"""MOVED"""

from ctxdu.sessions.rows import DEFAULT_SINCE as DEFAULT_SINCE  # MOVED
from ctxdu.sessions.rows import IN_USE_SECONDS as IN_USE_SECONDS  # MOVED
from ctxdu.sessions.rows import SESSION_ORDERS as SESSION_ORDERS  # MOVED
from ctxdu.sessions.rows import Expense as Expense  # MOVED
from ctxdu.sessions.rows import Ranking as Ranking  # MOVED
from ctxdu.sessions.rows import SessionRow as SessionRow  # MOVED
from ctxdu.sessions.rows import Sessions as Sessions  # MOVED
from ctxdu.sessions.rows import in_order as in_order  # MOVED
from ctxdu.sessions.rows import matches as matches  # MOVED
from ctxdu.sessions.rows import parse_since as parse_since  # MOVED
