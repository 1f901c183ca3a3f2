"""MOVED"""

from ctxdu.tokens.media import DEFAULT_PIXELS as DEFAULT_PIXELS  # MOVED
from ctxdu.tokens.media import decoded as decoded  # MOVED
from ctxdu.tokens.media import image_tokens as image_tokens  # MOVED
from ctxdu.tokens.media import pixel_size as pixel_size  # MOVED
