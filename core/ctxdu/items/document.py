"""MOVED"""

from ctxdu.pruning.sections import LABEL_WIDTH as LABEL_WIDTH  # MOVED
from ctxdu.pruning.sections import document_items as document_items  # MOVED
from ctxdu.pruning.sections import document_ladder as document_ladder  # MOVED
from ctxdu.pruning.sections import section_item as section_item  # MOVED
from ctxdu.pruning.sections import section_label as section_label  # MOVED
