"""MOVED"""

from ctxdu.pruning.code import LANGUAGES as LANGUAGES  # MOVED
from ctxdu.pruning.code import Language as Language  # MOVED
from ctxdu.pruning.code import language_of as language_of  # MOVED
