"""MOVED"""

from ctxdu.pruning.files import file_ladder as file_ladder  # MOVED
from ctxdu.pruning.files import named_steps as named_steps  # MOVED
from ctxdu.pruning.files import parsed_code as parsed_code  # MOVED
