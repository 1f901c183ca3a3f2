"""MOVED"""

from ctxdu.io.cache import cache_folder as cache_folder  # MOVED
from ctxdu.io.files import WORKING_FOLDER_IS_GONE as WORKING_FOLDER_IS_GONE  # MOVED
from ctxdu.io.files import is_reachable as is_reachable  # MOVED
from ctxdu.io.files import require_reachable as require_reachable  # MOVED
from ctxdu.io.files import working_folder as working_folder  # MOVED
from ctxdu.io.platforms import named_by as named_by  # MOVED
from ctxdu.io.state import state_folder as state_folder  # MOVED
