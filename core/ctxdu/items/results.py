"""MOVED"""

from ctxdu.pruning.results import Result as Result  # MOVED
from ctxdu.pruning.results import evenly as evenly  # MOVED
from ctxdu.pruning.results import headed as headed  # MOVED
from ctxdu.pruning.results import is_step_result as is_step_result  # MOVED
from ctxdu.pruning.results import named_value as named_value  # MOVED
from ctxdu.pruning.results import step_result as step_result  # MOVED
from ctxdu.pruning.results import text_at as text_at  # MOVED
