"""MOVED"""

from ctxdu.inspection.comparison import for_each_client as for_each_client  # MOVED
from ctxdu.inspection.comparison import workspace_of as workspace_of  # MOVED
