"""MOVED"""

from ctxdu.pruning.plans import BOX as BOX  # MOVED
from ctxdu.pruning.plans import SIGN_BOX as SIGN_BOX  # MOVED
from ctxdu.pruning.plans import status_of_box as status_of_box  # MOVED
