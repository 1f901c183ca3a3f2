"""MOVED"""

from ctxdu.pruning.skills import Skill as Skill  # MOVED
from ctxdu.pruning.skills import and_more as and_more  # MOVED
from ctxdu.pruning.skills import skill_from_data as skill_from_data  # MOVED
from ctxdu.pruning.skills import skill_items as skill_items  # MOVED
