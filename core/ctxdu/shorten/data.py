"""MOVED"""

from ctxdu.pruning.data import SHAPE_DETAIL as SHAPE_DETAIL  # MOVED
from ctxdu.pruning.data import as_json as as_json  # MOVED
from ctxdu.pruning.data import as_text as as_text  # MOVED
from ctxdu.pruning.data import json_in as json_in  # MOVED
from ctxdu.pruning.data import shorten_json as shorten_json  # MOVED
from ctxdu.pruning.data import shorten_value as shorten_value  # MOVED
from ctxdu.pruning.data import sifted_data as sifted_data  # MOVED
from ctxdu.pruning.data import standout_entries as standout_entries  # MOVED
