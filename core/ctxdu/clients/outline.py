"""MOVED"""

from ctxdu.clients.protocol import Mark as Mark  # MOVED
from ctxdu.clients.protocol import Outline as Outline  # MOVED
from ctxdu.clients.protocol import Scanned as Scanned  # MOVED
from ctxdu.clients.protocol import UsageScan as UsageScan  # MOVED
