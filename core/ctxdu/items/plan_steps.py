"""MOVED"""

from ctxdu.pruning.plans import CHECKBOX as CHECKBOX  # MOVED
from ctxdu.pruning.plans import PlanEntry as PlanEntry  # MOVED
from ctxdu.pruning.plans import PlanStep as PlanStep  # MOVED
from ctxdu.pruning.plans import plan_from_data as plan_from_data  # MOVED
from ctxdu.pruning.plans import plan_from_markdown as plan_from_markdown  # MOVED
from ctxdu.pruning.plans import step_from_data as step_from_data  # MOVED
