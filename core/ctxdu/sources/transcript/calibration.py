"""MOVED"""

from ctxdu.sources.transcript.gauge import ROUGH_SCALES as ROUGH_SCALES  # MOVED
from ctxdu.sources.transcript.gauge import calibrated as calibrated  # MOVED
