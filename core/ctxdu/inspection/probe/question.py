"""MOVED"""

from ctxdu.inspection.probe import description_of as description_of  # MOVED
