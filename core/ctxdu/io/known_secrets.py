"""MOVED"""

from ctxdu.io.secrets.known_secrets import KnownSecrets as KnownSecrets  # MOVED
from ctxdu.io.secrets.known_secrets import learning as learning  # MOVED
from ctxdu.io.secrets.known_secrets import of_this_source as of_this_source  # MOVED
