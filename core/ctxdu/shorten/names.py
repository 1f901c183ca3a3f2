"""MOVED"""

from ctxdu.pruning.stubs import names_within as names_within  # MOVED
from ctxdu.text.names import is_file_name as is_file_name  # MOVED
from ctxdu.text.names import names_in as names_in  # MOVED
