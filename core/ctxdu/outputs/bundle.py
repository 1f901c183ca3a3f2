"""MOVED"""

from ctxdu.outputs.wording import masking_in as masking_in  # MOVED
from ctxdu.outputs.wording import size_of as size_of  # MOVED
