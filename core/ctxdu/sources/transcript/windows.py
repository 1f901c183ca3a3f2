"""MOVED"""

from ctxdu.sources.transcript.follower import whole_thread as whole_thread  # MOVED
from ctxdu.sources.transcript.replay import PastWindow as PastWindow  # MOVED
from ctxdu.sources.transcript.replay import Stay as Stay  # MOVED
from ctxdu.sources.transcript.replay import rough_windows as rough_windows  # MOVED
