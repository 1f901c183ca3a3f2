"""MOVED"""

from ctxdu.pruning.documents import Document as Document  # MOVED
from ctxdu.pruning.documents import shorten_markdown as shorten_markdown  # MOVED
