"""MOVED"""

from ctxdu.text.markdown import Block as Block  # MOVED
from ctxdu.text.markdown import Section as Section  # MOVED
from ctxdu.text.markdown import blocks as blocks  # MOVED
from ctxdu.text.markdown import lines_outside_fences as lines_outside_fences  # MOVED
from ctxdu.text.markdown import sections as sections  # MOVED
from ctxdu.text.markdown import split_lines as split_lines  # MOVED
