"""MOVED"""

from ctxdu.clients.discovery import last_time_in as last_time_in  # MOVED
