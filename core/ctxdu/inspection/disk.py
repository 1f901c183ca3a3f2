"""MOVED"""

from ctxdu.io import platforms as platforms  # MOVED
from ctxdu.io.encoding import decode as decode  # MOVED
from ctxdu.io.files import WORKING_FOLDER_IS_GONE as WORKING_FOLDER_IS_GONE  # MOVED
from ctxdu.io.files import describe as describe  # MOVED
from ctxdu.io.files import read_text as read_text  # MOVED
from ctxdu.io.files import recording as recording  # MOVED
from ctxdu.io.files import save_as_new as save_as_new  # MOVED
from ctxdu.io.files import text_in as read_stream  # noqa: F401  # MOVED
from ctxdu.io.files import working_folder as working_folder  # MOVED
from ctxdu.io.files import write_atomically as write_atomically  # MOVED
