"""MOVED"""

from ctxdu.outputs.remedies import patch_notes as patch_notes  # MOVED
from ctxdu.outputs.remedies import patch_summary as patch_summary  # MOVED
