"""MOVED"""

from ctxdu.sources.transcript.ledger import LedgerLine as LedgerLine  # MOVED
from ctxdu.sources.transcript.ledger import divide as divide  # MOVED
from ctxdu.sources.transcript.ledger import take as take  # MOVED
from ctxdu.sources.transcript.ledger import total as total  # MOVED
