"""MOVED"""

from ctxdu.clients.opencode.discovery import CONFIG_NAMES as CONFIG_NAMES  # MOVED
from ctxdu.clients.opencode.discovery import opencode_config as opencode_config  # MOVED
from ctxdu.clients.opencode.discovery import store_path as store_path  # MOVED
from ctxdu.clients.opencode.discovery import store_paths as store_paths  # MOVED
