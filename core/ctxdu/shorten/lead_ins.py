"""MOVED"""

from ctxdu.text.markdown import lead_ins as lead_ins  # MOVED
