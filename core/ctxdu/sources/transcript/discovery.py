"""MOVED"""

from ctxdu.sources.transcript.follower import follower_of as follower_of  # MOVED
from ctxdu.sources.transcript.follower import transcripts_of as transcripts_of  # MOVED
from ctxdu.sources.transcript.follower import whole_thread as whole_thread  # MOVED
