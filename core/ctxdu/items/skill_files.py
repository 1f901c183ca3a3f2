"""MOVED"""

from ctxdu.pruning.skills import is_skill_file as is_skill_file  # MOVED
from ctxdu.pruning.skills import read_skills as read_skills  # MOVED
from ctxdu.pruning.skills import skill_description as skill_description  # MOVED
from ctxdu.pruning.skills import skill_name as skill_name  # MOVED
