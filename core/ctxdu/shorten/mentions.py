"""MOVED"""

# ruff: noqa
from ctxdu.text.names import NOTHING_NAMED as NO_MENTIONS  # MOVED
from ctxdu.text.names import Naming as Mention  # MOVED
from ctxdu.text.names import NamedCode as Mentions  # MOVED
from ctxdu.text.names import code_named_in as mentions_in  # MOVED
