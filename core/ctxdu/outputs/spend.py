"""MOVED"""

from ctxdu.model.spend import dollars as dollars  # MOVED
from ctxdu.outputs.wording import bill_summary as bill_summary  # MOVED
from ctxdu.outputs.wording import break_words as break_words  # MOVED
from ctxdu.outputs.wording import doubts as doubts  # MOVED
