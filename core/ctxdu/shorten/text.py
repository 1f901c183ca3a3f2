"""MOVED"""

from ctxdu.pruning.prose import GAP as GAP  # MOVED
from ctxdu.pruning.prose import largest as largest  # MOVED
from ctxdu.pruning.prose import shorten_middle as shorten_middle  # MOVED
from ctxdu.pruning.prose import shorten_text as shorten_text  # MOVED
from ctxdu.text.markdown import fence_after as fence_after  # MOVED
from ctxdu.text.markdown import fenced as fenced  # MOVED
from ctxdu.text.markdown import open_fence as open_fence  # MOVED
from ctxdu.text.sentences import SENTENCE_END as SENTENCE_END  # MOVED
from ctxdu.text.sentences import first_sentence as first_sentence  # MOVED
from ctxdu.text.sentences import has_negation as has_negation  # MOVED
