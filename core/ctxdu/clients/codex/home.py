"""MOVED"""

from ctxdu.clients.codex.discovery import codex_home as codex_home  # MOVED
from ctxdu.clients.codex.discovery import config_files as config_files  # MOVED
from ctxdu.clients.codex.discovery import managed_folder as managed_folder  # MOVED
